"""The major version of the LLVM that cldrift is built with."""
import subprocess
from pathlib import Path

LLVM = subprocess.check_output([Path(__file__).resolve().parents[1] / "scripts/llvm-version"], text=True).strip()
