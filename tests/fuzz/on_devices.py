"""Holds what real devices compute for random kernels against the gaps that are proved for them.

`ieee` is one permitted platform and a device is another, so their results may differ by the proved gap at most.
"""
import argparse
import json
import math
import struct
import subprocess
import sys
from collections import Counter
from pathlib import Path

from fuzz import BUILD, Refuter
from kernels import generate

LAUNCHES_FOR_EACH = 3


def export(folder, seeds, count):
    """Writes a bundle for cldrift-device, with the first `count` kernels that have a finite bound on `out`."""
    folder.mkdir(parents=True, exist_ok=True)
    programs, launches = [], []
    with Refuter() as refuter:
        for seed in seeds:
            kernel = generate(seed, portable=True)
            reply = refuter.ask(kernel, {"seed": seed, "examples": True})
            if "fault" in reply:
                raise RuntimeError(f"portable seed {seed}, {reply['fault']}: {reply['message']}")
            if not reply["examples"] or "out" not in reply["gaps"]:
                continue
            (folder / f"{seed}.cl").write_text(kernel.source)
            # This option changes a compiler's code, and not what it is permitted to do.
            options = kernel.options + ["-cl-opt-disable"] * (seed % 4 == 0)
            programs.append({"source": f"{seed}.cl", "options": " ".join(options)})
            for index, example in enumerate(reply["examples"][:LAUNCHES_FOR_EACH]):
                stage = {"program": len(programs) - 1, "kernel": "fuzz", "args": example["args"],
                         "global_size": [example["global_size"]], "local_size": [example["local_size"]],
                         "outputs": list(example["results"])}
                launches.append({"id": f"{seed}-{index}", "title": f"seed {seed}", "risky": False, "stages": [stage],
                                 "predictions": [{"name": "ieee", "outputs": example["results"]}],
                                 "type": kernel.type, "gaps": reply["gaps"]})
            if len(programs) == count:
                break
    (folder / "bundle.json").write_text(json.dumps({"bundle": 1, "programs": programs, "launches": launches}))


def run(folder, device):
    subprocess.run([BUILD / "bin/cldrift-device", "--quiet", "--device", device, folder], check=True)


def widest_gap(form, first, second):
    pairs = zip(*(struct.iter_unpack(form, bytes.fromhex(text)) for text in (first, second)), strict=True)
    gaps = (abs(a - b) for (a,), (b,) in pairs if a != b and not (math.isnan(a) and math.isnan(b)))
    return max((math.inf if math.isnan(gap) else gap for gap in gaps), default=0)


def compare(folder, report):
    """Calls `report` for each result that is out of bounds, and gives the counts for each device."""
    launches = json.loads((folder / "bundle.json").read_text())["launches"]
    tallies = {}
    for path in sorted(folder.glob("results/*.json")):
        results = json.loads(path.read_text())["launches"]
        tally = tallies[path.stem] = Counter()
        for launch in launches:
            result = results.get(launch["id"], {"ends": "skipped"})
            tally[result["ends"]] += 1
            if result["ends"] != "cleanly":
                continue
            tally["kernels"] += launch["id"].endswith("-0")
            for name, proved in launch["gaps"].items():
                form = "i" if name in ("path", "count") else launch["type"][0]
                gap = widest_gap(form, launch["predictions"][0]["outputs"][name], result["outputs"][name])
                tally.update({"results": 1, "unlike ieee": gap > 0, "faults": gap > proved})
                if gap > proved:
                    report(f"{path.stem}, launch {launch['id']}: '{name}' is off by {gap}, and proved within {proved}")
    return tallies


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["export", "compare"], help="run cldrift-device on the folder between the two")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first kernel")
    parser.add_argument("--count", type=int, default=100)
    arguments = parser.parse_args()
    if arguments.step == "export":
        return export(arguments.folder, range(arguments.first, sys.maxsize), arguments.count)
    tallies = compare(arguments.folder, print)
    print(json.dumps(tallies))
    return not tallies or any(tally["faults"] for tally in tallies.values())


if __name__ == "__main__":
    sys.exit(main())
