"""Measures an audit of a folder: repeatability, the cache, growth and memory. Ends with 1 if a target is missed."""
import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

CLDRIFT = Path(os.environ.get("CLDRIFT_BUILD", Path(__file__).resolve().parents[1] / "build")) / "bin/cldrift"
QUICK = ["--effort", "quick", "--no-cache", "-j", "1"]
# Each is repeated, with its number for {n}, to make one long kernel.
STATEMENTS = {
    "arithmetic": "v = v * in[i + {n}] + 0.5f;",
    "branches": "if (v > in[i + {n}]) v = v * 0.75f + in[{n}]; else v = v / 3.0f;",
    "stores": "out[i * 4096 + {n}] = in[i + {n}] * v + sqrt(in[{n}]);",
    "loops": "for (int j = 0; j < count; ++j) v += in[j + {n}] * in[i];"}


@dataclass
class Run:
    report: bytes
    seconds: float
    cpu_seconds: float
    mebibytes: float  # of the largest single process


def run(*words: str | Path) -> Run:
    start = time.monotonic()
    process = subprocess.Popen([CLDRIFT, *words, "--format", "json"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    assert process.stdout
    report = process.stdout.read()
    _, _, usage = os.wait4(process.pid, 0)
    if not report:
        sys.exit(f"no report from cldrift {' '.join(map(str, words))}")
    return Run(report, time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def verdict(is_met: bool, text: str) -> bool:
    print("met   " if is_met else "MISSED", text, flush=True)
    return is_met


def repeatability(folder: Path, effort: str, scratch: Path) -> list[bool]:
    check: list[str | Path] = ["check", folder, "--effort", effort]
    first, second = (run(*check, "--cache-dir", scratch / "cache") for _ in range(2))
    alone = run(*check, "--no-cache", "-j", "1")
    shards = [scratch / f"{index}.json" for index in (1, 2, 3)]
    for shard in shards:
        shard.write_bytes(run(*check, "--no-cache", "-j", "5", "--shard", f"{shard.stem}/3").report)
    reports = {each.report for each in (first, second, alone, run("merge", *shards))}
    return [verdict(len(reports) == 1, "one report from all cores, the cache, -j 1, and 3 merged shards at -j 5"),
            verdict(first.seconds >= 20 * second.seconds, f"cache: {first.seconds:.1f} s, then {second.seconds:.2f} s: "
                    f"{first.seconds / second.seconds:.0f} times faster"),
            verdict(first.mebibytes < 1024, f"largest process: {first.mebibytes:.0f} MiB")]


def tenfold(what: str, small: Path, large: Path) -> bool:
    before, after = (run("check", path, *QUICK).cpu_seconds for path in (small, large))
    return verdict(after <= 12 * before,
                   f"{what}: {before:.2f} s, then {after:.2f} s of CPU: {after / before:.1f} times")


def more_files(folder: Path, scratch: Path) -> list[bool]:
    for number in range(10):
        shutil.copytree(folder, scratch / f"copies/{number}")
    return [tenfold("ten times the files", scratch / "copies/0", scratch / "copies")]


def longer_kernels(lines: int, scratch: Path) -> list[bool]:
    def kernel(statement: str, count: int) -> Path:
        body = "\n".join(statement.format(n=n) for n in range(count))
        path = scratch / f"{count}.cl"
        path.write_text("kernel void k(global const float *in, global float *out, int count) {\n"
                        f"size_t i = get_global_id(0);\nfloat v = in[i];\n{body}\nout[i * 4096 + 4095] = v;\n}}\n")
        return path
    return [tenfold(f"{lines} and {10 * lines} lines of {name}",
                    kernel(statement, lines), kernel(statement, 10 * lines))
            for name, statement in STATEMENTS.items()]


def more_fixes(scratch: Path) -> list[bool]:
    def kernels(count: int) -> Path:
        path = scratch / f"warned{count}.cl"
        path.write_text("".join(
            f"kernel void k{n}(global float *x) {{\n    float2 a = vload2(1, x), b = vload2(2, x);\n"
            f"    x[0] = sqrt({'dot(a, a) - dot(b, b)' if n % 2 else 'a.x * a.x - b.x * b.x'});\n}}\n"
            for n in range(count)))
        return path
    return [tenfold("fixes for 20 and 200 warned kernels in one file", kernels(20), kernels(200))]


def main() -> int:
    parts = ["repeatability", "files", "length", "fixes"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--effort", default="normal", help="for repeatability, the cache and memory")
    parser.add_argument("--lines", type=int, default=100, help="of the shorter kernels")
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    args = parser.parse_args()
    met: list[bool] = []
    with tempfile.TemporaryDirectory() as scratch:
        if "repeatability" in args.only:
            met += repeatability(args.folder, args.effort, Path(scratch))
        if "files" in args.only:
            met += more_files(args.folder, Path(scratch))
        if "length" in args.only:
            met += longer_kernels(args.lines, Path(scratch))
        if "fixes" in args.only:
            met += more_fixes(Path(scratch))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
