"""Holds what real devices compute for random kernels against the gaps that are proved for them.

`ieee` is one permitted platform and a device is another, so their results may differ by the proved gap at most.
"""
import argparse
import json
import math
import os
import struct
import subprocess
import sys
from collections import Counter, defaultdict
from itertools import takewhile
from pathlib import Path

from frame import with_suffix
from fuzz import BUILD, Refuter, in_parallel
from kernels import generate, shrink

LAUNCHES_FOR_EACH = 3
KERNELS_IN_A_PROGRAM = 40


def choose(seeds, count, jobs):
    """The first `count` kernels that have a clean launch and a finite bound on `out`, with their seeds and replies."""
    chosen = {}

    def work(refuter, seed):
        kernel = generate(seed, portable=True)
        reply = refuter.ask(kernel, {"seed": seed, "examples": True})
        if "fault" in reply:
            print(f"portable seed {seed}, {reply['fault']}: {reply['message']}", file=sys.stderr)
            chosen[seed] = None
        elif "examples" in reply and "out" in reply["limits"]:
            chosen[seed] = kernel, reply

    in_parallel(work, takewhile(lambda _: len(chosen) < count, seeds), jobs)
    if None in chosen.values():
        raise RuntimeError("some claims were refuted before any device ran")
    return [(seed, *chosen[seed]) for seed in sorted(chosen)[:count]]


def batches(chosen):
    """Lists of kernels that can be one program, with its options. A build costs more than a kernel does."""
    alike = defaultdict(list)
    for seed, kernel, reply in chosen:
        # This option changes a compiler's code, and not what it is permitted to do.
        alike[" ".join(kernel.options + ["-cl-opt-disable"] * (seed % 16 == 0))].append((seed, kernel, reply))
    for options, members in alike.items():
        # A pragma at file scope holds for all that follows.
        members.sort(key=lambda member: member[1].forbids_contraction)
        for start in range(0, len(members), KERNELS_IN_A_PROGRAM):
            yield options, members[start:start + KERNELS_IN_A_PROGRAM]


def write_bundle(folder, chosen):
    folder.mkdir(parents=True, exist_ok=True)
    programs, launches = [], []
    for program, (options, members) in enumerate(batches(chosen)):
        (folder / f"{program}.cl").write_text("".join(with_suffix(kernel.source, seed) for seed, kernel, _ in members))
        programs.append({"source": f"{program}.cl", "options": options})
        for seed, _, reply in members:
            for index, example in enumerate(reply["examples"][:LAUNCHES_FOR_EACH]):
                results = {name: text for name, text in example.pop("results").items() if name in reply["limits"]}
                stage = example | {"program": program, "kernel": f"fuzz_{seed}", "outputs": list(results)}
                launches.append({"id": f"{seed}-{index}", "title": f"seed {seed}", "risky": False, "stages": [stage],
                                 "predictions": [{"name": "ieee", "outputs": results}], "limits": reply["limits"]})
    (folder / "bundle.json").write_text(json.dumps({"bundle": 2, "programs": programs, "launches": launches}))


def export(folder, seeds, count, jobs=1):
    """Writes a bundle for cldrift-device."""
    write_bundle(folder, choose(seeds, count, jobs))


def run(folder, device, jobs=1):
    """A kernel's launches have one local size, and PoCL compiles far faster for a known size than for any."""
    subprocess.run([BUILD / "bin/cldrift-device", "--quiet", "--device", device, "-j", str(jobs), folder], check=True,
                   env={"POCL_WORK_GROUP_SPECIALIZATION": "1", **os.environ})


def widest_gap(form, first, second):
    if first == second:
        return 0
    values = ([value for element in struct.iter_unpack(form, bytes.fromhex(text)) for value in element]
              for text in (first, second))
    gaps = (abs(a - b) for a, b in zip(*values, strict=True) if a != b and not (math.isnan(a) and math.isnan(b)))
    return max((math.inf if math.isnan(gap) else gap for gap in gaps), default=0)


def compare(folder, report):
    """Calls `report` for each launch that fails and each result out of bounds. Gives the counts for each device."""
    bundle = json.loads((folder / "bundle.json").read_text())
    tallies = {}
    for path in sorted(folder.glob("results/*.json")):
        results = json.loads(path.read_text())["launches"]
        tally = tallies[path.stem] = Counter()
        for launch in bundle["launches"]:
            result = results.get(launch["id"], {"ends": "skipped", "message": ""})
            program = bundle["programs"][launch["stages"][0]["program"]]
            where = f"{path.stem}, launch {launch['id']} of {program['source']} [{program['options']}]"
            tally[result["ends"]] += 1
            if result["ends"] != "cleanly":
                report(f"{where}: {result['ends']}: {' '.join(result['message'].split())[:200]}")
                continue
            tally["kernels"] += launch["id"].endswith("-0")
            for name, limit in launch["limits"].items():
                gap = widest_gap(limit["format"], launch["predictions"][0]["outputs"][name], result["outputs"][name])
                tally.update({"results": 1, "unlike ieee": gap > 0, "faults": gap > limit["gap"]})
                if gap > limit["gap"]:
                    report(f"{where}: '{name}' is off by {gap}, and proved within {limit['gap']}")
    return tallies


def shrunk(folder, seed, device):
    """The text of a small kernel on which the device still leaves a proved gap. The folder gets its bundle."""
    with Refuter() as refuter:
        def faults_of(kernel):
            reply, faults = refuter.ask(kernel, {"seed": seed, "examples": True}), []
            if "examples" in reply:
                write_bundle(folder, [(seed, kernel, reply)])
                run(folder, device)
                compare(folder, faults.append)
            return faults

        small = shrink(generate(seed, portable=True), faults_of)
        return small.source + "".join(f"// {fault}\n" for fault in faults_of(small))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["export", "run", "compare", "shrink"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first kernel, or of the one to shrink")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--device", default="", help="run only on the devices with this text in their name")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    if arguments.step == "export":
        return export(arguments.folder, range(arguments.first, sys.maxsize), arguments.count, arguments.jobs)
    if arguments.step == "run":
        return run(arguments.folder, arguments.device, arguments.jobs)
    if arguments.step == "shrink":
        return print(shrunk(arguments.folder, arguments.first, arguments.device), end="")
    tallies = compare(arguments.folder, print)
    print(json.dumps(tallies))
    return not tallies or any(tally["faults"] for tally in tallies.values())


if __name__ == "__main__":
    sys.exit(main())
