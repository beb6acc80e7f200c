"""Measures what recording costs on CloverLeaf, and how `cldrift compare` grows with the number of steps.

    python3 bench/compare.py FOLDER

FOLDER holds a built `clover_leaf` of UK-MAC/CloverLeaf_OpenCL, with its kernels and a `clover.in` that names an
installed device. Every figure is a ratio within this one run.
"""
import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BUILD = Path(__file__).resolve().parents[1] / "build"
HOST = ["./clover_leaf"]


def measured(command: list[str], folder: Path, **variables: str) -> tuple[float, int]:
    """Gives the seconds, and the peak memory of the largest process."""
    start = time.monotonic()
    process = subprocess.Popen(command, cwd=folder, env=os.environ | variables, stdout=subprocess.DEVNULL,
                               stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return time.monotonic() - start, usage.ru_maxrss


def set_steps(folder: Path, steps: int) -> None:
    deck = (folder / "clover.in").read_text()
    for key, value in {"x_cells": 60, "y_cells": 60, "end_step": steps, "end_time": 1e6}.items():
        deck = re.sub(rf"{key}=\S+", f"{key}={value}", deck)
    (folder / "clover.in").write_text(deck)


def recorded(folder: Path, variable: str) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as scratch:
        return measured(HOST, folder, OPENCL_LAYERS=str(BUILD / "lib/cldrift/libcldrift-capture.so"),
                        **{variable: f"{scratch}/record"})


def compared(folder: Path) -> tuple[float, int]:
    return measured([str(BUILD / "bin/cldrift"), "compare", "--no-blame", "--format", "json", "--", *HOST], folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--only-recording", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(arguments.folder, f"{scratch}/clover"))
        set_steps(folder, arguments.steps // 10)
        recorded(folder, "CLDRIFT_TRACE")  # fills the driver's cache
        short = recorded(folder, "CLDRIFT_TRACE")
        set_steps(folder, arguments.steps)
        rounds = [(measured(HOST, folder), recorded(folder, "CLDRIFT_TRACE"), recorded(folder, "CLDRIFT_RECORDS"))
                  for _ in range(3)]
        plain, traced, captured = (min(each[kind] for each in rounds) for kind in range(3))
        print(f"a run recorded for compare: {traced[0] / plain[0]:.1f} times the plain one (target: 3)")
        print(f"a run recorded for capture: {captured[0] / plain[0]:.1f} times the plain one")
        print(f"ten times the steps, recorded: {traced[0] / short[0]:.1f} times the time, "
              f"{traced[1] / short[1]:.2f} times the memory")
        if arguments.only_recording:
            return
        set_steps(folder, arguments.steps // 10)
        compared(folder)
        short = compared(folder)
        set_steps(folder, arguments.steps)
        long = compared(folder)
        print(f"ten times the steps, compared: {long[0] / short[0]:.1f} times the time, "
              f"{long[1] / short[1]:.2f} times the memory")


if __name__ == "__main__":
    main()
