"""Generates kernels, has `refute` attack all that is proved of each, and shrinks those at fault."""
import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

from kernels import generate, shrink

BUILD = Path(os.environ.get("CLDRIFT_BUILD", Path(__file__).resolve().parents[2] / "build"))
COUNTED = "proved_sites", "race_free", "answered_by_both", "pinned_queries", "pinned_sat", "pairs"


class Refuter:
    """One process for many kernels. A crash is a fault of the kernel at hand."""

    def __enter__(self):
        self.process = subprocess.Popen([BUILD / "bin/refute"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        text=True)
        return self

    def __exit__(self, *_):
        self.process.communicate()

    def ask(self, kernel, mode):
        print(json.dumps({"source": kernel.source, "options": kernel.options, **mode}), file=self.process.stdin,
              flush=True)
        if reply := self.process.stdout.readline():
            return json.loads(reply)
        status = self.process.wait()
        self.__enter__()
        return {"fault": "crash", "message": f"refute ended with status {status}"}


def mode_of(seed):
    """The costly checks each get a share of the kernels."""
    return {"seed": seed, "search": seed % 4 == 0, "solvers": seed % 10 == 1, "expanded": seed % 10 == 3,
            "subnormals": seed % 7 == 2}


def shrunk_case(refuter, kernel, mode, fault):
    """The text of a small kernel with the same kind of fault, in the form of tests/cases."""
    small = shrink(kernel, lambda candidate: refuter.ask(candidate, mode).get("fault") == fault)
    flags = ["--subnormals"] * mode["subnormals"] + ["--no-symmetry"] * mode["expanded"]
    return (f"{small.source}// seed {mode['seed']}, {fault}: {refuter.ask(small, mode)['message']}\n"
            f"// options: {' '.join(small.options)}\n// flags: {' '.join(flags)}\n")


def count(tally, mode, reply):
    tally.update({"kernels": 1, "faults": "fault" in reply, "stable": reply.get("control") == "stable",
                  "results proved": reply.get("results") in ("identical", "within-tolerance"),
                  "nonzero bounds": sum(gap > 0 for gap in reply.get("gaps", {}).values())})
    tally.update({key: reply.get(key, 0) for key in COUNTED})
    tally.update({key: value for key, value in mode.items() if key != "seed"})


def fuzz(seeds, report, shrinks=True):
    """Calls `report` with the text of each fault, and gives the counts of what was checked."""
    tally = Counter(faults=0)
    with Refuter() as refuter:
        for seed in seeds:
            kernel, mode = generate(seed, for_races=seed % 20 == 11), mode_of(seed)
            reply = refuter.ask(kernel, mode)
            count(tally, mode, reply)
            if "fault" in reply:
                report(shrunk_case(refuter, kernel, mode, reply["fault"]) if shrinks
                       else f"seed {seed}, {reply['fault']}: {reply['message']}")
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first kernel")
    parser.add_argument("--count", type=int, default=1)
    parser.add_argument("--no-shrink", action="store_true", help="print one line for each fault")
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.count)
    tally = fuzz(seeds, lambda text: print(text, flush=True), not arguments.no_shrink)
    print(json.dumps(tally))
    return tally["faults"] > 0


if __name__ == "__main__":
    sys.exit(main())
