"""Measures the bounds on real kernels with stated ranges. Ends with 1 if a target is missed.

PolyBench/GPU and FPBench are not part of this project. Pass the folders of cavazos-lab/PolyBench-ACC and
FPBench/FPBench.
"""
import argparse
import json
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from audit import CLDRIFT, run, verdict
from corpus import table, unpack
from fpcore import kernels_in

Report = dict[str, Any]
Item = TypeVar("Item")
Result = TypeVar("Result")

# For each kernel whose result is a plain sum, with floats of at most 2 and n = 8,192 trips: the number of terms in
# each trip, and the largest that one can be with the factors that follow it. Two runs differ by at most 2 n u times
# the sum of all (Higham, "Accuracy and Stability of Numerical Algorithms", chapter 3).
SUMS = {"mean_kernel": 2 / 0.5, "corr_kernel": 4, "covar_kernel": 4, "gemm": 8, "syrk_kernel": 8, "syr2k_kernel": 16,
        "gemver_kernel2": 8, "gemver_kernel3": 8, "mm2_kernel1": 8, "gesummv_kernel": 16} | dict.fromkeys("""
        mm2_kernel2 bicgKernel1 bicgKernel2 atax_kernel1 atax_kernel2 doitgen_kernel1 mm3_kernel1 mm3_kernel2
        mm3_kernel3 mvt_kernel1 mvt_kernel2""".split(), 4)
# The error of one run against real arithmetic, as soarlab/FPTaylor records it in tests/core/_tests.yml, rounded up.
FPTAYLOR = {"doppler1": 1.22e-13, "doppler2": 2.23e-13, "doppler3": 6.63e-14, "rigidBody1": 2.95e-13,
            "rigidBody2": 3.61e-11, "jetEngine": 1.03e-11, "turbine1": 1.67e-14, "turbine2": 2.01e-14,
            "turbine3": 9.58e-15, "verhulst": 2.48e-16, "predatorPrey": 1.59e-16, "carbonGas": 4.97e-9,
            "sine": 4.44e-16, "sqroot": 5.02e-16, "sineOrder3": 5.94e-16, "kepler0": 7.47e-14, "kepler1": 2.87e-13,
            "kepler2": 1.58e-12, "himmilbeau": 1.01e-12}
DOT = """kernel void dot_row(global const double *a, global const double *b, int n, global double *out)
{
    double sum = 0;
    for (int j = 0; j < n; j++)
        sum += a[get_global_id(0) * n + j] * b[j];
    out[get_global_id(0)] = sum;
}
"""


@dataclass
class Kernel:
    path: Path
    options: list[str]
    name: str
    ir: str = ""

    def ranges(self, floats: str, integers: str) -> list[str]:
        """For every float that it is given, and every integer that it is given by value."""
        words = []
        for name, role, kind in re.findall(r"^  @(\w+): (?:global|constant) (\w+) of (\w)", self.ir, re.M):
            if kind == "f" or role == "value":
                words += ["--range", f"{name}={floats if kind == 'f' else integers}"]
        return words

    def check(self, *flags: str) -> Report:
        """Its conditions count as met. A kernel whose own annotations rule the ranges out has no verdict."""
        done = subprocess.run([CLDRIFT, "check", "--no-cache", "--no-fixes", "-j", "1", "--format", "json", "-vv",
                               "--kernel", self.name, *flags, self.path, "--", *self.options],
                              capture_output=True, text=True)
        if "internal error" in done.stderr:
            sys.exit(done.stderr)
        kernels = json.loads(done.stdout)["files"][0]["kernels"] if done.stdout else []
        report: Report = kernels[0] if kernels else {"results": "refused"}
        steps = re.findall(r": z3\+cvc5 \((.*)\): (\d+) proved, \d+ witnessed, ([\d.]+) s", done.stderr)
        return {**report, **report.get("conditional", {}),
                "lemmas": sum(int(proved) for task, proved, _ in steps if task == "lemmas"),
                "asks_solvers": any(float(seconds) > 0.005 for _, _, seconds in steps)}


def kernels_of(path: Path, options: list[str]) -> Iterator[Kernel]:
    dump = subprocess.run([CLDRIFT, "dump", "ir", path, "--", *options], capture_output=True, text=True, check=True)
    for text in re.split(r"^kernel ", dump.stdout, flags=re.M)[1:]:
        yield Kernel(path, options, text.split()[0], text)


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, items))


def widest(report: Report, gap: str) -> float:
    return max((float("inf") if output[gap] is None else float(output[gap]) for output in report["outputs"]), default=0)


def has_loop(kernel: Kernel) -> bool:
    return bool(re.search(rf"void {kernel.name}\b((?!__kernel).)*\bfor\s*\(", kernel.path.read_text(), re.S))


def polybench(folder: Path) -> list[bool]:
    def bound(kernel: Kernel) -> float:
        flags = ["--engine", "bounds", *kernel.ranges("[0.5,2]", "[1,8192]")]
        stated = [word for condition in kernel.check(*flags).get("conditions", [])
                  for word in ("--assume", condition.removeprefix("assume "))]
        return widest(kernel.check(*flags, *stated), "proved_gap")

    kernels = [kernel for path in sorted(folder.glob("OpenCL/**/*.cl")) for kernel in kernels_of(path, [])
               if has_loop(kernel)]
    gaps = in_parallel(bound, kernels)
    good = 0
    for kernel, gap in zip(kernels, gaps):
        textbook = 2 * 8192 * 2**-24 * 8192 * SUMS.get(kernel.name, 0)
        good += gap <= 4 * textbook if textbook else gap < float("inf")
        print(f"  {kernel.name}: {gap:.3g}" + (f", {gap / textbook:.3g} times the textbook's" if textbook else ""))
    return [verdict(good >= 24, f"PolyBench/GPU: {good} of {len(kernels)} kernels that loop have a bound, within 4 "
                                "times the textbook's if there is one")]


def fpbench(folder: Path, scratch: Path) -> list[bool]:
    def gaps(numbered: tuple[int, str]) -> tuple[float, float]:
        path = scratch / f"{numbered[0]}.cl"
        path.write_text(numbered[1])
        report = Kernel(path, [], "k").check()
        return widest(report, "proved_gap"), widest(report, "witnessed_gap")

    names, sources = zip(*kernels_in(folder / "benchmarks"))
    ratios = []
    for name, (proved, witnessed) in zip(names, in_parallel(gaps, enumerate(sources))):
        ratios += [proved / witnessed] if witnessed > 0 else []
        print(f"  {name}: proved {proved:.3g}, witnessed {witnessed:.3g}"
              + (f", twice FPTaylor {2 * FPTAYLOR[name]:.3g}" if name in FPTAYLOR else ""))
    median = statistics.median(ratios)
    return [verdict(median <= 3, f"FPBench: proved over witnessed is {median:.2f} at the median of {len(ratios)}")]


def with_ranges(kernel: Kernel) -> Report:
    """Also counts the sites that stay open if the solvers are turned off. To start one takes over 5 ms."""
    flags = [*kernel.ranges("[0.5,2]", "[1,64]"), "--tolerance", "abs:1e-3"]
    report = kernel.check(*flags)
    alone = kernel.check(*flags, "--solver", "none") if report["asks_solvers"] else report
    sites = alone["sites"]["undecided"] - report["sites"]["undecided"] if "sites" in report else 0
    return {**report, "solver_sites": sites}


def corpus(root: Path) -> list[bool]:
    def differs(kernel: Kernel) -> bool:
        return "native_" not in kernel.ir and (kernel.check("--effort", "quick")["results"] == "differ"
                                               or kernel.check()["results"] == "differ")

    rows = table("corpus.tsv")
    unpack({row["package"] for row in rows} | {"python3-silx"}, root)
    os.chdir(root)
    kernels = [kernel for row in rows for kernel in kernels_of(Path(row["path"]), shlex.split(row["options"]))]
    reports = in_parallel(with_ranges, kernels)
    count: Counter[str] = Counter()
    for kernel, report, is_counted in zip(kernels, reports, in_parallel(differs, kernels)):
        if not is_counted or report["results"] == "refused":
            continue
        count.update([report["results"], "kernels"])
        if report["results"] == "undecided":
            print(f"  {kernel.name}: {report['undecided'][-1]['message']}")
    sites, lemmas = (sum(report[key] for report in reports) for key in ("solver_sites", "lemmas"))
    return [verdict(count["undecided"] <= count["kernels"] / 10, f"corpus, of the kernels that differ: {dict(count)}"),
            verdict(sites + lemmas >= 25, f"corpus: only the solvers decide {sites} sites and {lemmas} lemmas")]


def trip_counts(scratch: Path) -> list[bool]:
    (scratch / "dot.cl").write_text(DOT)
    check = ["check", f"{scratch}/dot.cl", "--no-cache", "--range=a=[0,1]", "--range=b=[0,1]", "--tolerance=rel:1e-6"]
    short, long = (min(run(*check, f"--range=n=[1,{n}]").cpu_seconds for _ in range(5)) for n in (100, 10**9))
    return [verdict(long <= 2 * short, f"n up to 10^9 takes {long / short:.2f} times as long as n up to 100")]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--polybench", type=Path)
    parser.add_argument("--fpbench", type=Path)
    parser.add_argument("--root", type=Path, help="where the corpus is unpacked; without it, the corpus is left out")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        met = trip_counts(Path(folder))
        met += polybench(given.polybench) if given.polybench else []
        met += fpbench(given.fpbench, Path(folder)) if given.fpbench else []
        met += corpus(given.root.resolve()) if given.root else []
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
