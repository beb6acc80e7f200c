"""What the scripts install, and what they say where they cannot. The package tools here are mocks."""
import os
import shutil

import pytest

from project import LLVM, SOURCE

SCRIPT = SOURCE / "scripts/install-packages"


@pytest.fixture
def bare(project):
    """A machine with a shell, and no packages."""
    for name in "bash", "dirname", "cat", "env", "sed":
        (project.programs / name).symlink_to(shutil.which(name))
    project.environment |= {"PATH": str(project.programs), "CLDRIFT_LLVM": LLVM}
    project.environment.pop("CLDRIFT_SKIP_PACKAGES", None)
    return project


def with_apt(project, body):
    project.script("dpkg-query", 'case $4 in cmake) printf installed ;; *) exit 1 ;; esac')
    project.script("apt-get", body)
    project.script("sudo", 'exec "$@"')


def test_the_program_needs_no_package_of_the_tests(bare):
    with_apt(bare, 'echo "$@" >"$HOME/asked"')
    bare.execute(SCRIPT, "program")
    asked = set((bare.root / "../asked").read_text().split())
    assert {"z3", "cvc5", f"llvm-{LLVM}-dev", f"libclang-cpp{LLVM}-dev"} <= asked
    assert not {"cmake", "chromium", "pocl-opencl-icd", "catch2", "slurmd", f"clang-tidy-{LLVM}"} & asked


def test_an_apt_that_fails_leaves_the_list_and_a_way_on(bare):
    with_apt(bare, "exit 100")
    text = bare.execute(SCRIPT, "program", status=2)
    assert "Have root run: apt-get install --no-install-recommends ccache" in text and "docs/install.md" in text


def test_without_apt_only_what_is_not_found_is_named(bare):
    bare.script("z3", "true")
    missing = bare.execute(SOURCE / "scripts/run", "--version", status=2).splitlines()[1].split()
    assert "cvc5" in missing and not {"z3", "libgmp-dev", "chromium"} & set(missing)
    assert "CLDRIFT_SKIP_PACKAGES=1" in bare.err and bare.out == ""
    assert bare.execute(SCRIPT, "program", env=bare.environment | {"CLDRIFT_SKIP_PACKAGES": "1"}) == ""


def test_a_user_without_sudo_is_told_what_to_ask_for(bare):
    with_apt(bare, "exit 0")
    (bare.programs / "sudo").unlink()
    # Bash takes EUID from its environment, if that has one.
    text = bare.execute(SCRIPT, "program", status=2, env=bare.environment | {"EUID": str(os.geteuid() or 1000)})
    assert "you are not root" in text and "Have root run" in text
