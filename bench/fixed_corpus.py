"""Applies `cldrift fix` to a copy of the corpus, and compares each kernel as written before and after.

Ends with 1 if a file no longer compiles, or a result moves by more than 1e-5 of its size on a random launch. It needs
`scripts/build programs refute`.
"""
import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from corpus import Rows, configure, table, unpack

BUILD = Path(os.environ.get("CLDRIFT_BUILD", Path(__file__).resolve().parents[1] / "build"))


def copy_sources(root: Path, copy: Path) -> None:
    for path in [*root.rglob("*.cl"), *root.rglob("*.h")]:
        (copy / path.relative_to(root)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy / path.relative_to(root))


def ask(row: dict[str, str], root: Path, copy: Path, **more: Any) -> dict[str, Any]:
    """Asks `refute` about one file and its edited copy."""
    def build(folder: Path) -> dict[str, Any]:
        return {"path": str(folder / row["path"]),
                "options": [word.replace("-I", f"-I{folder}/", 1) for word in shlex.split(row["options"])]}

    request = {**build(root), "edited": build(copy), **more}
    process = subprocess.run([BUILD / "bin/refute"], input=json.dumps(request), cwd=root, stdout=subprocess.PIPE,
                             text=True, check=True)
    reply: dict[str, Any] = json.loads(process.stdout)
    return reply


def keeps_meaning(rows: Rows, root: Path, mode: list[str]) -> bool:
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        copy = Path(folder)
        copy_sources(root, copy)
        configure(rows, copy / "cldrift.toml")
        fixed = subprocess.run([BUILD / "bin/cldrift", "fix", "--apply", "--no-cache", *mode,
                                *(row["path"] for row in rows)], cwd=copy, stdout=subprocess.PIPE, text=True,
                               errors="replace", check=False)
        print(*(line for line in fixed.stdout.splitlines() if " before, " in line), sep="\n")
        for row, reply in zip(rows, pool.map(lambda row: ask(row, root, copy), rows)):
            if "kernels" not in reply:
                print(f"{row['path']}: {reply}")
                tally["broken"] += 1
            for name, counts in reply.get("kernels", {}).items():
                tally.update({"kernels": 1, **{key: int(count > 0) for key, count in counts.items()}})
                if counts["far"]:
                    print(f"{row['path']}: {name}: {counts['far']} of {counts['compared']} launches are far apart")
    print(" ".join(["fix --apply", *mode]) + ":", json.dumps(tally, sort_keys=True), flush=True)
    return fixed.returncode == 0 and not tally["broken"] and not tally["far"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--root", type=Path, default=BUILD / "corpus", help="where the packages are unpacked")
    root = parser.parse_args().root.resolve()
    rows = table("corpus.tsv")
    unpack({row["package"] for row in rows} | {"python3-silx"}, root)
    modes: list[list[str]] = [[], ["--until", "identical"]]
    return 0 if all([keeps_meaning(rows, root, mode) for mode in modes]) else 1


if __name__ == "__main__":
    sys.exit(main())
