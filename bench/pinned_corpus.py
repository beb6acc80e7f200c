"""Pins a copy of the corpus with `fix --until identical`, and holds the proved kernels against real devices.

  pin      writes the copy to FOLDER/corpus, and counts what is identical and what blocks the rest
  export   writes two bundles for each file to FOLDER/bundles; run cldrift-device on them, on each device
  compare  compares the devices' results with each other and with cldrift's own, and gives the cost of pinning

Each ends with 1 if it misses its target. It needs `scripts/build programs refute`.
"""
import argparse
import json
import math
import os
import re
import shutil
import statistics
import struct
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from corpus import Rows, configure, table, unpack
from fixed_corpus import BUILD, ask, copy_sources

BLOCKED = re.compile(r"'\w+' is not proved identical; .* \[(.*)\]$", re.MULTILINE)
PINNED = re.compile(r"'(\w+)' is now proved identical")


def cldrift(folder: Path, rows: Rows, *words: str) -> str:
    return subprocess.run([BUILD / "bin/cldrift", *words, *(row["path"] for row in rows)], cwd=folder,
                          stdout=subprocess.PIPE, text=True, errors="replace", check=False).stdout


def identical_in(file: dict[str, Any]) -> list[str]:
    return [kernel["name"] for kernel in file["kernels"]
            if (kernel | kernel.get("conditional", {}))["results"] == "identical"]


def pin(rows: Rows, root: Path, folder: Path) -> bool:
    copy = folder / "corpus"
    shutil.rmtree(copy, ignore_errors=True)
    copy_sources(root, copy)
    configure(rows, copy / "cldrift.toml")
    patch = cldrift(copy, rows, "fix", "--apply", "--until", "identical")
    (folder / "fix.txt").write_text(patch)
    for causes, count in Counter(BLOCKED.findall(patch)).most_common():
        print(count, "blocked by", causes)
    (folder / "report.json").write_text(cldrift(copy, rows, "check", "--format", "json", "--no-fixes"))
    files = json.loads((folder / "report.json").read_text())["files"]
    share = 100 * sum(len(identical_in(file)) for file in files) / sum(int(row["kernels"]) for row in rows)
    print(f"identical%={share:.1f}")
    return share >= 90


def export(rows: Rows, root: Path, folder: Path) -> bool:
    files = {file["path"]: file for file in json.loads((folder / "report.json").read_text())["files"]}
    pinned = PINNED.findall((folder / "fix.txt").read_text())
    shutil.rmtree(folder / "bundles", ignore_errors=True)

    def export_file(row: dict[str, str]) -> bool:
        bundles = folder / "bundles" / f"{row['package']}-{Path(row['path']).stem}"
        bundles.mkdir(parents=True)
        reply = ask(row, root, folder / "corpus", bundles=str(bundles), pinned=pinned,
                    identical=identical_in(files[row["path"]]))
        (bundles / "formats.json").write_text(json.dumps(reply.get("formats", {})))
        if "fault" in reply:
            print(f"{row['path']}: {reply['message']}")
        return "fault" not in reply

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return all(list(pool.map(export_file, rows)))


def are_alike(form: str, first: str, second: str) -> bool:
    """As `identical` means it: all NaNs are one value, and so are the two zeros."""
    values = ([value for element in struct.iter_unpack(form, bytes.fromhex(text)) for value in element]
              for text in (first, second))
    return first == second or all(a == b or (math.isnan(a) and math.isnan(b)) for a, b in zip(*values, strict=True))


def results_in(bundle: Path) -> list[tuple[str, dict[str, Any], dict[str, Any]]]:
    """Each device with a launch, and what it made of that."""
    launches = json.loads((bundle / "bundle.json").read_text())["launches"]
    results = [json.loads(path.read_text()) for path in sorted(bundle.glob("results/*.json"))]
    return [(each["device"]["name"], launch, each["launches"][launch["id"]]) for each in results for launch in launches]


def compare_bits(folder: Path) -> bool:
    ran: dict[str, set[tuple[Path, str]]] = defaultdict(set)
    tally: Counter[tuple[str, str]] = Counter()
    for bundle in sorted(folder.glob("bundles/*/bits")):
        formats = json.loads((bundle.parent / "formats.json").read_text())
        for device, launch, result in results_in(bundle):
            outcome = result["ends"]
            if outcome == "cleanly":
                ran[device].add((bundle, launch["title"]))
                predicted = launch["predictions"][0]["outputs"]
                alike = all(are_alike(formats[launch["title"]][name], text, result["outputs"][name])
                            for name, text in predicted.items())
                outcome = "same bytes" if predicted == result["outputs"] else "same values" if alike else "DIFFERS"
            tally[device, outcome] += 1
            if outcome == "DIFFERS":
                print(f"{bundle.parent.name}: {launch['title']} differs on {device}, in launch {launch['id']}")
    for (device, outcome), count in sorted(tally.items()):
        print(f"{device}: {count} launches: {outcome}")
    everywhere = len(set.intersection(*ran.values()))
    print(f"{everywhere} kernels ran on all {len(ran)} devices")
    return everywhere >= 300 and not any(outcome == "DIFFERS" for _, outcome in tally)


def compare_cost(folder: Path) -> bool:
    ratios: dict[str, list[float]] = defaultdict(list)
    for bundle in sorted(folder.glob("bundles/*/cost")):
        times: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
        for device, launch, result in results_in(bundle):
            kernel, side = launch["title"].split()
            if result["ends"] == "cleanly":
                times[device, kernel][side] = result["nanoseconds"]
        for (device, _), sides in times.items():
            if len(sides) == 2:
                ratios[device].append(sides["after"] / sides["before"])
    for device, all_ratios in ratios.items():
        quartiles = ", ".join(f"{ratio:.2f}" for ratio in statistics.quantiles(all_ratios))
        print(f"{device}: {len(all_ratios)} kernels; quartiles of the cost {quartiles}; at most {max(all_ratios):.1f}")
    return all(statistics.median(all_ratios) <= 1.25 for all_ratios in ratios.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=["pin", "export", "compare"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--root", type=Path, default=BUILD / "corpus", help="where the packages are unpacked")
    arguments = parser.parse_args()
    folder, root = arguments.folder.resolve(), arguments.root.resolve()
    if arguments.step == "compare":
        return 0 if all([compare_bits(folder), compare_cost(folder)]) else 1
    rows = table("corpus.tsv")
    unpack({row["package"] for row in rows} | {"python3-silx"}, root)
    return 0 if (pin if arguments.step == "pin" else export)(rows, root, folder) else 1


if __name__ == "__main__":
    sys.exit(main())
