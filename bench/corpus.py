"""Measures cldrift on real kernels from Debian's packages, against Clang on the same files. Ends with 1 on a miss.

corpus.tsv lists the files, with the options that make each compile. seen_to_differ.tsv lists the kernels whose results
differed between PoCL 5.0 and an NVIDIA H200, so calling one of them identical is a wrong proof.
"""
import argparse
import csv
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from audit import run, verdict
from llvm_version import LLVM

CLANG = f"clang-{LLVM} -target spir64 -O0 -w -c -emit-llvm -o /dev/null".split()
Rows = list[dict[str, str]]


def table(name: str) -> Rows:
    with Path(__file__).with_name(name).open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def unpack(packages: set[str], root: Path) -> None:
    (root / "stubs").mkdir(parents=True, exist_ok=True)
    (root / "stubs/for_eclipse.h").touch()  # an editor's header, which the hosts strip
    for package in sorted(packages):
        if not (root / f".{package}").exists():
            with tempfile.TemporaryDirectory() as folder:
                subprocess.run(["apt-get", "-qq", "download", package], cwd=folder, check=True)
                subprocess.run(["dpkg", "-x", next(Path(folder).glob("*.deb")), root], check=True)
            (root / f".{package}").touch()


def configure(rows: Rows, config: Path) -> None:
    config.write_text("version = 1\n" + "".join(
        f"[[override]]\nfiles = {json.dumps([row['path']])}\noptions = {json.dumps(shlex.split(row['options']))}\n"
        for row in rows))


def measure(rows: Rows, effort: str) -> dict[str, float]:
    differing = {(row["path"], row["kernel"]) for row in table("seen_to_differ.tsv")}
    n: Counter[str] = Counter()
    ours = clang = 0.0
    for row in rows:
        options = shlex.split(row["options"])
        start = time.monotonic()
        subprocess.run([*CLANG, *options, row["path"]], check=True)
        clang += time.monotonic() - start
        result = run("check", row["path"], "--no-cache", "-j", "1", "--effort", effort, *options)
        ours += result.seconds
        n["kernels"] += int(row["kernels"])
        for kernel in json.loads(result.report)["files"][0]["kernels"]:
            n["conditional"] += "conditional" in kernel
            kernel |= kernel.get("conditional", {})
            n["proved identical"] += kernel["results"] == "identical"
            n["supported"] += all(site["reason"] != "unsupported" for site in kernel["undecided"])
            n["decided"] += "undecided" not in (kernel["control"], kernel["results"])
            n["warned"] += any(finding["severity"] != "low" for finding in kernel["findings"])
            n["exposed"] += kernel["sites"]["exposed"]
            n["settled"] += kernel["sites"]["proved"] + kernel["sites"]["witnessed"]
            n[kernel["results"]] += (row["path"], kernel["name"]) in differing
    return {**{f"{key}%": 100 * n[key] / n["kernels"] for key in ("supported", "decided", "conditional", "warned")},
            "identical%": 100 * n["proved identical"] / n["kernels"],
            "sites%": 100 * n["settled"] / n["exposed"], "caught%": 100 * n["differ"] / len(differing),
            "wrong": n["identical"], "x_clang": ours / clang}


def at_effort(rows: Rows, effort: str, least: dict[str, float], most: dict[str, float]) -> bool:
    figures = measure(rows, effort)
    return verdict(all(figures[key] >= least[key] for key in least) and all(figures[key] <= most[key] for key in most),
                   f"{effort}: " + " ".join(f"{key}={value:.1f}" for key, value in figures.items()))


def option_for(condition: str) -> list[str]:
    verb, _, fact = condition.partition(" ")
    return ["--image-format", fact.replace(" ", "=")] if verb == "format" else [f"--{verb}", fact]


def with_conditions_stated(rows: Rows) -> bool:
    """Each conditional verdict has to become a proof, and few proofs of kernels without images may need that."""
    n: Counter[str] = Counter()
    for row in rows:
        options = [row["path"], "--no-cache", "--no-fixes", *shlex.split(row["options"])]
        for kernel in json.loads(run("check", *options).report)["files"][0]["kernels"]:
            waiting = kernel.get("conditional", kernel)
            head = "".join(Path(kernel["file"]).read_text(errors="replace").splitlines()[kernel["line"] - 1:])
            if waiting["results"] == "identical" and "image2d_t" not in head.partition("{")[0].replace("3d_t", "2d_t"):
                n.update({"proofs": 1, "on a condition": int(kernel["results"] != "identical")})
            if waiting is kernel:
                continue
            facts = [word for condition in waiting["conditions"] for word in option_for(condition)]
            report = json.loads(run("check", *facts, "--kernel", kernel["name"], *options).report)
            [stated] = report["files"][0]["kernels"]
            holds = all(stated[key] == waiting[key] for key in ("control", "results") if waiting[key] != kernel[key])
            n.update({"stated": 1, "failed": int(not holds)})
            if not holds:
                print(f"{row['path']}: {kernel['name']} is {stated['control']} and {stated['results']} given {facts}")
    return verdict(not n["failed"] and 4 * n["on a condition"] <= n["proofs"],
                   f"{n['stated'] - n['failed']} of {n['stated']} conditional verdicts hold once stated; "
                   f"{n['on a condition']} of {n['proofs']} proofs of identical bits without images have a condition")


def on_two_cores(rows: Rows) -> bool:
    """One command checks all files, which get their options from a cldrift.toml."""
    config = Path("cldrift.toml")
    configure(rows, config)
    try:
        one, two = (run("check", *(row["path"] for row in rows), "--no-cache", "-j", jobs).seconds for jobs in "12")
    finally:
        config.unlink()
    return verdict(one >= 1.7 * two, f"-j 2 is {one / two:.2f} times faster than -j 1")


def main() -> int:
    parts = ["quick", "normal", "conditions", "cores"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--root", type=Path, default=Path(__file__).resolve().parents[1] / "build/corpus",
                        help="where the packages are unpacked")
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    args = parser.parse_args()
    rows = table("corpus.tsv")
    unpack({row["package"] for row in rows} | {"python3-silx"}, args.root)  # others include a header of silx
    os.chdir(args.root)
    measures: dict[str, Callable[[], bool]] = {
        "quick": lambda: at_effort(rows, "quick", {"decided%": 80}, {"x_clang": 4, "wrong": 0}),
        "normal": lambda: at_effort(rows, "normal", {"decided%": 93, "identical%": 33, "sites%": 85, "caught%": 98},
                                    {"x_clang": 20, "wrong": 0}),
        "conditions": lambda: with_conditions_stated(rows),
        "cores": lambda: on_two_cores(rows)}
    return 0 if all([measures[part]() for part in args.only]) else 1


if __name__ == "__main__":
    sys.exit(main())
