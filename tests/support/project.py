"""A scratch project in which tests run cldrift as a user would, and the kernels that they put there."""
import json
import os
import subprocess
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLDRIFT_BUILD", SOURCE / "build"))
CLDRIFT = str(BUILD / "bin/cldrift")
LLVM = subprocess.check_output([SOURCE / "scripts/llvm-version"], text=True).strip()
CLANG = f"clang-{LLVM}"
SANITIZER = os.environ.get("CLDRIFT_SANITIZER")  # ASan's runtime, if the build needs it
# What another program needs in its environment to load the plugin or the capture layer.
MODULE_HOST = {"LD_PRELOAD": SANITIZER, "LSAN_OPTIONS": "detect_leaks=0"} if SANITIZER else {}


def leg(name="leg"):
    """One high nonfinite-flip on its fourth line, caused on its third."""
    return f"""kernel void {name}(global float *out, float h, float l)
{{
    float square = h * h - l * l;
    *out = sqrt(square);
}}
"""


def copy(name="copy"):
    return f"kernel void {name}(global float *x)\n{{\n    x[0] = x[1];\n}}\n"


def drift(name="drift"):
    return f"kernel void {name}(global float *x, float a, float b)\n{{\n    *x = *x * a + b;\n}}\n"


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "this never came to pass"
        time.sleep(0.01)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


class Project:
    def __init__(self, folder):
        self.root = folder / "project"
        self.cache = folder / "cache"
        self.temporary = folder / "temporary"
        self.programs = folder / "programs"
        for made in self.root, self.temporary, self.programs:
            made.mkdir()
        self.environment = os.environ | {"CLDRIFT_CACHE_DIR": str(self.cache), "TMPDIR": str(self.temporary),
                                         "XDG_CONFIG_HOME": str(self.temporary), "HOME": str(folder),
                                         "PATH": f"{self.programs}:{os.environ['PATH']}"}

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def read(self, name):
        return (self.root / name).read_text()

    def script(self, name, body):
        """Puts a program ahead of the others on PATH."""
        path = self.programs / name
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def start(self, *command, **options):
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, **{"cwd": self.root, "env": self.environment, "encoding": "utf-8",
                                            "errors": "surrogateescape", **streams, **options})

    def execute(self, *command, stdin="", status=0, **options):
        """Gives standard output and then standard error, once the status is as expected."""
        process = self.start(*command, **options)
        self.out, self.err = process.communicate(stdin, timeout=300)
        assert process.returncode == status, f"{self.out}{self.err}"
        return (self.out or "") + self.err

    def run(self, *words, **options):
        return self.execute(CLDRIFT, *words, **options)

    def check(self, *words, **options):
        return self.run("check", *words, **options)

    def report(self, *words, **options):
        self.check("--format", "json", *words, **options)
        return json.loads(self.out)

    def kernels(self, *words, **options):
        files = self.report(*words, **options)["files"]
        return {kernel["name"]: kernel for file in files for kernel in file["kernels"]}
