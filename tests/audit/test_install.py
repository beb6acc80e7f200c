"""The installed programs, the package, and the recipes that need no server."""
import os
import re
from pathlib import Path

import pytest

from project import BUILD, CLANG, CLDRIFT, LLVM, MODULE_HOST, SANITIZER, SOURCE, copy, leg


def test_an_installation_can_be_moved_and_used_from_cmake(project):
    project.execute("cmake", "--install", BUILD, "--prefix", project.root / "../first")
    prefix = (project.root / "../first").rename(project.root / "../my tools")
    project.write("k.cl", copy())
    project.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.25)\nproject(host NONE)\nenable_testing()\n"
                  "find_package(cldrift REQUIRED)\ncldrift_add_test(kernels . --fail-on high)\n")
    project.execute("cmake", "-G", "Ninja", "-B", "../build", f"-DCMAKE_PREFIX_PATH={prefix}")
    project.execute("ctest", "--test-dir", "../build", "--no-tests=error")
    project.write("k.cl", leg())
    assert "error: NaN" in project.execute("ctest", "--test-dir", "../build", "--output-on-failure", status=8)
    plugin = prefix / "lib/cldrift/libcldrift-plugin.so"
    project.environment |= MODULE_HOST
    assert "[nonfinite-flip]" in project.execute(CLANG, "-fsyntax-only", f"-fplugin={plugin}", "k.cl")
    assert f"clangd version {LLVM}" in project.execute(prefix / "bin/cldrift-clangd", "--version")
    assert r"\-\-write\-baseline" in (prefix / "share/man/man1/cldrift.1").read_text()


@pytest.mark.skipif(bool(SANITIZER), reason="sanitizers put the paths of the sources in a program")
def test_the_package_names_what_it_needs_and_nothing_of_the_checkout(project):
    project.execute("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", ".")
    [package] = project.root.glob("cldrift_*.deb")
    depends = project.execute("dpkg-deb", "--field", package, "Depends")
    assert all(name in depends for name in (f"libclang-common-{LLVM}-dev", "libmpfr6", "libmimalloc", "z3", "cvc5"))
    project.execute("dpkg-deb", "--extract", package, "files")
    for path in (project.root / "files").rglob("*"):
        assert path.is_dir() or os.fsencode(f"{SOURCE}/") not in path.read_bytes(), path
    example = "files/usr/share/doc/cldrift/examples/ray_sphere.cl"
    assert "[branch-flip]" in project.execute("files/usr/bin/cldrift", "check", example)


def test_completion(project):
    project.write("completion", project.run("completion", "bash"))

    def offers(*words):
        script = ('. ./completion; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); '
                  '_cldrift "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"')
        return project.execute("bash", "-c", script, "bash", "cldrift", *words).split()
    assert offers("ch") == ["check"]
    assert offers("check", "k.cl", "--fail") == ["--fail-on"]
    assert offers("check", "--effort", "") == ["quick", "normal", "deep"]
    assert offers("dump", "i") == ["ir"] and offers("check", "src") == []


def test_the_version_names_the_clang_and_the_solvers_in_use(project):
    solver = project.script("z3", "echo Z3 version 9.8.7 - 64 bit")
    own, clang, z3, cvc5 = project.run("--version").splitlines()
    assert own.startswith("cldrift 0.") and clang.startswith(f"Clang {LLVM}.") and cvc5.startswith("cvc5 1.")
    assert z3 == f"z3 9.8.7 ({solver})"
    assert "cvc5 is not on PATH" in project.run("--version", env=project.environment | {"PATH": str(project.programs)})


@pytest.mark.skipif(bool(SANITIZER), reason="ASan's runtime is found through the environment")
def test_under_a_loader_it_finds_what_is_bundled_and_the_cache_follows_the_program(project):
    program = project.write("tools/bin/cldrift.elf", Path(CLDRIFT).read_bytes())
    solver = project.script("z3", "echo 9.8.7").rename(project.write("tools/lib/cldrift/z3", ""))
    loader = re.search(r"^\s*(/\S+) \(0x", project.execute("ldd", CLDRIFT), re.MULTILINE)[1]
    assert f"z3 9.8.7 ({solver})" in project.execute(loader, program, "--version")
    project.write("k.cl", copy())

    def entries():
        project.execute(loader, program, "check", "k.cl")
        return len(list(project.cache.glob("llvmcache-*")))
    first = entries()
    assert entries() == first
    with program.open("ab") as changed:
        changed.write(b"\0")
    assert entries() > first
