"""The archive, where there is nothing but an old C library, and beside a real OpenCL driver."""
import json
import os
import re
import shutil

import pytest

from project import BUILD, CLANG, SOURCE

SYSROOT = BUILD / "archive/conda/x86_64-conda-linux-gnu/sysroot"
NOBODY = 65534
EXAMPLE = (SOURCE / "examples/pythagoras.cl").read_text()
HOST = """import os
from bare import *
program = build("kernel void grow(global float *x) { x += get_global_id(0); *x = 3.9f * (*x - *x * *x); }")
x = buffer(ramp(64))
for _ in range(20):
    run(program, "grow", 64, x)
read(x, 64)
open("maps", "w").write(open("/proc/self/maps").read())
open("environment", "w").write(open("/proc/self/environ").read())
"""


@pytest.mark.skipif(os.geteuid() != 0, reason="chroot needs root")
def test_it_runs_for_a_user_who_has_only_glibc(project, archive):
    root = project.root
    (root / "lib64").mkdir()
    for library in (SYSROOT / "lib64").glob("*.so*"):
        shutil.copy(library, root / "lib64", follow_symlinks=False)
    assert (root / "lib64/libc-2.28.so").exists()
    for folder in "tmp", "my tools", "work":
        (root / folder).mkdir()
        os.chown(root / folder, NOBODY, NOBODY)
    with archive.open("rb") as packed, (root / "archive.tar.gz").open("wb") as copied:
        shutil.copyfileobj(packed, copied)
    project.execute("setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups",
                    "tar", "-xzf", "archive.tar.gz", "-C", "my tools", "--strip-components", "1")

    def run(*words, status=0):
        return project.execute(shutil.which("unshare"), f"--root={root}", "--wd=/work", f"--setuid={NOBODY}",
                               f"--setgid={NOBODY}", "/my tools/bin/cldrift", *words, status=status,
                               env={"HOME": "/work"})
    assert len(re.findall(r"^\w+ \d+\.\d+.*/my tools/lib/cldrift/", run("--version"), re.MULTILINE)) == 3
    os.chown(project.write("work/k.cl", "#include <stddef.h>\n" + EXAMPLE), NOBODY, NOBODY)
    for solver in "z3", "cvc5":
        run("check", "k.cl", "--engine", "smt", "--solver", solver, "--format", "json")
        assert solver in json.loads(project.out)["files"][0]["kernels"][0]["sites"]["by_engine"]
    run("check", "k.cl", "--fail-on", "high", "--format", "json", "-o", "report.json", status=1)
    run("replay", "report.json", "--export", "bundle")
    assert (root / "work/bundle/bundle.json").exists()
    assert "\n+    #pragma OPENCL FP_CONTRACT OFF" in run("fix", "--apply", "k.cl")
    run("check", "k.cl", "--fail-on", "high")


def test_what_meets_the_users_libraries_needs_only_the_old_glibc(project, unpacked):
    layer = unpacked / "lib/cldrift/libcldrift-capture.so"
    for path in layer, unpacked / "bin/cldrift-device":
        table = project.execute("objdump", "-p", path)
        assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", table))) <= 28
        assert not re.search("libstdc|libgcc|RUNPATH|RPATH", table)
    assert project.execute("nm", "-D", "--defined-only", "-j", layer).split() == ["clGetLayerInfo", "clInitLayer"]


def test_it_reports_what_the_normal_build_does_whatever_the_environment_names(project, unpacked):
    words = ["check", SOURCE / "examples/pythagoras.cl", SOURCE / "examples/saxpy.cl", "--format", "json"]
    expected = project.run(*words)
    project.script("z3", "exit 1")
    project.write("old/libstdc++.so.6", "no library")
    project.write("stop.c", "void _exit(int); extern char *program_invocation_short_name;\n"
                  "char *strstr(const char *, const char *);\n__attribute__((constructor)) void stop(void)\n"
                  '{ if (strstr(program_invocation_short_name, ".elf")) _exit(9); }\n')
    project.execute(CLANG, "-shared", "-fPIC", "stop.c", "-o", "stop.so")
    project.environment |= {"LD_LIBRARY_PATH": str(project.root / "old"), "LD_PRELOAD": str(project.root / "stop.so")}
    (project.programs / "linked").symlink_to(unpacked / "bin/cldrift")
    assert project.execute("linked", *words) == expected
    assert "z3 4." in project.execute("linked", "--version")


def test_a_copied_launcher_says_what_is_wrong(project, unpacked):
    shutil.copy(unpacked / "bin/cldrift", project.programs)
    assert "link to bin/cldrift" in project.execute("cldrift", "--version", status=2)


@pytest.mark.parametrize("words, expected", [(["capture", "-o", "captured"], "kernels: 1"), (["compare"], "grow")])
def test_the_users_program_gets_the_layer_and_nothing_else(project, unpacked, words, expected):
    project.write("host.py", HOST)
    project.environment |= {"PYTHONPATH": str(SOURCE / "tests/device/hosts"), "LD_PRELOAD": "libz.so.1",
                            "POCL_CACHE_DIR": str(BUILD / "tests/pocl-cache")}
    assert expected in project.execute(unpacked / "bin/cldrift", *words, "--", "/usr/bin/python3", "-B", "host.py")
    assert set(re.findall(f"{re.escape(str(unpacked))}/(.*)", project.read("maps"))) == {
        "lib/cldrift/libcldrift-capture.so"}
    seen = dict(entry.split("=", 1) for entry in project.read("environment").split("\0") if entry)
    assert {name: seen[name] for name in project.environment} == project.environment
    assert not [name for name in seen.keys() - project.environment.keys() if "LD_" in name or "PATH" in name]


def test_the_device_tool_replays_on_the_users_driver(project, unpacked):
    project.write("k.cl", EXAMPLE)
    project.execute(unpacked / "bin/cldrift", "check", "k.cl", "--format", "json", "-o", "report.json")
    assert "nonfinite-flip" in project.execute(unpacked / "bin/cldrift", "replay", "report.json")


def test_each_bundled_file_has_a_notice(project, unpacked):
    notices = unpacked / "share/doc/cldrift/third-party"
    listed = re.findall(r"^\| \[.*\]\((.*)\) \| `.+=.+` \|$", (notices / "README.md").read_text(), re.MULTILINE)
    assert {"z3.txt", "cvc5.txt", "diffutils.txt"} <= set(listed)
    libraries = [path.name for path in (unpacked / "lib/cldrift/runtime").glob("lib*")]
    assert any(name.startswith("libmimalloc") for name in libraries)
    for name in libraries:
        owners = re.findall(r"^([^:]+):", project.execute("dpkg-query", "-S", f"*/{name}"), re.MULTILINE)
        assert {f"{owner}.txt" for owner in owners} & set(listed), name
    assert all("opyright" in (notices / name).read_text(errors="replace") for name in listed)
    assert (notices / "common-licenses/GPL-3").exists() and (unpacked / "include/cldrift/cldrift_math.h").exists()
