"""Holds what is proved of the corpus against LLVM's optimiser, with products fused. Ends with 1 on a wrong proof.

It needs `scripts/build refute`. tests/README.md says what the oracle does.
"""
import argparse
import json
import os
import shlex
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from corpus import table, unpack

BUILD = Path(__file__).resolve().parents[1] / "build"


def replies_for(row: dict[str, str], args: argparse.Namespace) -> dict[str, dict[str, Any]]:
    """One for each kernel of the file, or one for the file if it fails as a whole."""
    request = {"path": row["path"], "options": shlex.split(row["options"]), "seed": args.seed,
               "thorough": not args.bounds_only}
    process = subprocess.run([BUILD / "bin/refute"], input=json.dumps(request), cwd=args.root, stdout=subprocess.PIPE,
                             text=True, check=False)
    reply = json.loads(process.stdout or json.dumps({"fault": "crash", "message": f"status {process.returncode}"}))
    if "fault" in reply:
        return {row["path"]: reply}
    return {f"{row['path']}: {name}": entry for name, entry in reply["kernels"].items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--root", type=Path, default=BUILD / "corpus", help="where the packages are unpacked")
    parser.add_argument("--bounds-only", action="store_true", help="leave out the search and the solvers")
    parser.add_argument("--seed", type=int, default=0, help="of the launches")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    rows = table("corpus.tsv")
    unpack({row["package"] for row in rows} | {"python3-silx"}, args.root)
    tally: Counter[str] = Counter()
    with ThreadPoolExecutor(args.jobs) as pool:
        for replies in pool.map(lambda row: replies_for(row, args), rows):
            for name, reply in replies.items():
                tally.update({"kernels": 1, "faults": int("fault" in reply), "limited": int(bool(reply.get("limits")))})
                tally.update({key: int(value) for key, value in reply.items() if isinstance(value, int)})
                if "fault" in reply:
                    print(f"{name}: {reply['fault']}: {reply['message']}", flush=True)
                elif reply.get("oracle_pairs") == 0:
                    print(f"{name}: not checked, since no launch ended cleanly on both platforms", flush=True)
    print(json.dumps(tally, sort_keys=True))
    return 1 if tally["faults"] else 0


if __name__ == "__main__":
    sys.exit(main())
