"""Generates kernels, has `refute` attack all that is proved of each, and shrinks those at fault."""
import argparse
import json
import os
import random
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from pathlib import Path

from kernels import family_of, generate, shrink
from sums import generate_sums

BUILD = Path(os.environ.get("CLDRIFT_BUILD", Path(__file__).resolve().parents[2] / "build"))
# The share of the kernels that gets each check or setting. Those that start a solver cost the most.
SHARES = {"oracle": 1, "without_doubles": 0.2, "search": 0.25, "thorough": 0.015, "z3": 0.1, "cvc5": 0.03,
          "expanded": 0.1, "subnormals": 0.15, "identities": 1, "library": 0.04}
# With these lines first, a kernel calls the math library wherever that has the function.
PORTABLE = """sqrt rsqrt cbrt hypot exp exp2 exp10 expm1 log log2 log10 log1p pow powr pown sin cos tan asin acos atan
atan2 sinpi cospi tanpi asinpi acospi atanpi atan2pi sinh cosh tanh asinh acosh atanh
erf erfc dot cross length distance normalize mix smoothstep fmin fmax min max clamp""".split()
LIBRARY = ('#include "cldrift_math.h"\n#define native_divide cldrift_divide\n#define half_divide cldrift_divide\n'
           + "".join(f"#define {name} cldrift_{name}\n" for name in PORTABLE))


class Refuter:
    """One process for many kernels. A crash is a fault of the kernel at hand."""

    def __enter__(self):
        self.process = subprocess.Popen([BUILD / "bin/refute"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        text=True)
        return self

    def __exit__(self, *_):
        self.process.communicate()

    def ask(self, kernel, mode):
        lead = LIBRARY * mode.get("library", False)
        request = {"source": lead + kernel.source, "options": kernel.options, **mode}
        if mode.get("identities") and "same_" in request["source"]:
            request["plain"] = lead + kernel.plain
        print(json.dumps(request), file=self.process.stdin, flush=True)
        if reply := self.process.stdout.readline():
            return json.loads(reply)
        status = self.process.wait()
        self.__enter__()
        return {"fault": "crash", "message": f"refute ended with status {status}"}


def in_parallel(work, seeds, jobs):
    """Calls `work` with a refuter and each of the seeds, in that many threads."""
    seeds, lock = iter(seeds), threading.Lock()

    def take():
        with lock:
            return next(seeds, None)

    def serve(_):
        with Refuter() as refuter:
            for seed in iter(take, None):
                work(refuter, seed)

    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(serve, range(jobs)))


def mode_of(seed, always=()):
    draw = random.Random(f"mode {seed}").random
    mode = {name: draw() < share or name in always for name, share in SHARES.items()}
    mode["thorough"] |= family_of(seed) == "related" and draw() < 0.03
    return mode | {"seed": seed, "z3": mode["z3"] or family_of(seed) == "races"}


def shrunk_case(refuter, kernel, mode, fault):
    """The text of a small kernel with the same kind of fault, in the form of tests/cases."""
    small = shrink(kernel, lambda candidate: refuter.ask(candidate, mode).get("fault") == fault)
    flags = ["--subnormals"] * mode["subnormals"] + ["--no-symmetry"] * mode["expanded"]
    return (f"{LIBRARY * mode['library']}{small.source}"
            f"// seed {mode['seed']}, {fault}: {refuter.ask(small, mode)['message']}\n"
            f"// options: {' '.join(small.options)}\n// flags: {' '.join(flags)}\n")


def counts_in(reply):
    gaps = [limit["gap"] for limit in reply.get("limits", {}).values()]
    return {"kernels": 1, "faults": "fault" in reply, "nonzero_bounds": sum(gap > 0 for gap in gaps),
            **{key: value for key, value in reply.items() if isinstance(value, int)}}


def fuzz(seeds, report, shrinks=True, jobs=1, always=()):
    """Calls `report` with the text of each fault, and gives the counts of what was checked."""
    counts = []

    def work(refuter, seed):
        kernel, mode = (generate_sums if family_of(seed) == "sums" else generate)(seed), mode_of(seed, always)
        reply = refuter.ask(kernel, mode)
        counts.append(counts_in(reply))
        if "fault" in reply:
            report(shrunk_case(refuter, kernel, mode, reply["fault"]) if shrinks
                   else f"seed {seed}, {reply['fault']}: {reply['message']}")

    in_parallel(work, seeds, jobs)
    tally = Counter()
    for entry in counts:
        tally.update({key: int(value) for key, value in entry.items()})
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first kernel")
    parser.add_argument("--count", type=int, default=1)
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--always", nargs="+", choices=SHARES, default=(), help="give these to every kernel")
    parser.add_argument("--family", choices=sorted({family_of(seed) for seed in range(100)}),
                        help="count only its seeds")
    parser.add_argument("--no-shrink", action="store_true", help="print one line for each fault")
    arguments = parser.parse_args()
    seeds = islice((seed for seed in count(arguments.first) if arguments.family in (None, family_of(seed))),
                   arguments.count)
    tally = fuzz(seeds, lambda text: print(text + "\n", end="", flush=True), not arguments.no_shrink, arguments.jobs,
                 arguments.always)
    print(json.dumps(tally, sort_keys=True))
    return tally["faults"] > 0


if __name__ == "__main__":
    sys.exit(main())
