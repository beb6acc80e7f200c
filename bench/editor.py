"""Times edit-to-diagnostics in cldrift-clangd against plain clangd, over the OpenCL files of a folder.

Each edit adds a line to a kernel that is drawn at random, and goes to both servers in turn. Ends with 1 if a target
is missed.
"""
import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from llvm_version import LLVM
from lsp import Client, Json

PROGRAMS = Path(__file__).resolve().parents[1] / "build/bin"


def kernel_lines(folder: Path, environment: dict[str, str]) -> dict[Path, list[int]]:
    output = subprocess.run([PROGRAMS / "cldrift", "check", folder, "--effort", "quick", "--format", "json"],
                            env=environment, capture_output=True).stdout
    return {Path(file["path"]): lines for file in json.loads(output)["files"]
            if (lines := [kernel["line"] for kernel in file["kernels"] if kernel["file"] == file["path"]])}


def edited(text: str, line: int, number: int) -> str:
    brace = text.find("{", sum(len(each) + 1 for each in text.split("\n")[:line - 1])) + 1
    return f"{text[:brace]}\nvolatile int edit = {number};{text[brace:]}"


def seconds_to_answer(client: Client, path: Path, text: str, extensions: Json) -> float:
    start = time.monotonic()
    for diagnostic in client.change(path, text, **extensions):
        if "not checked" in diagnostic["message"]:
            print(f"{path}: {diagnostic['message']}", file=sys.stderr)
    return time.monotonic() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--edits", type=int, default=3, help="of each file")
    parser.add_argument("--no-debounce", action="store_true", help="skip the pause that clangd makes after an edit")
    args = parser.parse_args()
    extensions = {"wantDiagnostics": True} if args.no_debounce else {}
    draw = random.Random(1)
    times: tuple[list[float], list[float]] = [], []
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"CLDRIFT_CACHE_DIR": scratch, "XDG_CONFIG_HOME": scratch}
        files = kernel_lines(args.folder.resolve(), environment)
        clients = [Client(program, environment) for program in (f"clangd-{LLVM}", f"{PROGRAMS}/cldrift-clangd")]
        for path, lines in files.items():
            text = path.read_text(errors="replace")
            for client in clients:
                client.open(path, text)
            for number in range(args.edits):
                new_text = edited(text, draw.choice(lines), number)
                for client, own in zip(clients, times):
                    own.append(seconds_to_answer(client, path, new_text, extensions))
            for client in clients:
                client.send({"method": "textDocument/didClose", "params": {"textDocument": {"uri": path.as_uri()}}})
        for client in clients:
            client.close()
    print(f"{len(times[0])} edits in {len(files)} files")
    are_met = True
    for name, index, target in ("median", 9, 2.5), ("95th percentile", 18, 5):
        plain, checked = (statistics.quantiles(each, n=20)[index] for each in times)
        print(f"{name}: {1000 * plain:.0f} ms plain, {1000 * checked:.0f} ms checked: {checked / plain:.1f} times")
        are_met &= checked < target * plain
    return 0 if are_met else 1


if __name__ == "__main__":
    sys.exit(main())
