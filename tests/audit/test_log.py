"""What a run says on standard error of its engines and its progress."""
import re

from project import CLDRIFT, copy, drift, leg


def test_verbose_shows_each_kernel_and_engine(project):
    project.write("k.cl", leg() + copy())
    quiet = project.check("k.cl", "--no-cache")
    project.check("k.cl", "--no-cache", "-v")
    assert project.out == quiet
    assert re.search(r"k.cl: leg: search \(arithmetic\): 0 proved, 1 witnessed, [\d.]+ s", project.err)
    assert all(f"k.cl: copy: {engine} (" in project.err for engine in ("taint", "bounds", "search", "z3+cvc5"))


def test_statistics_give_the_totals_by_engine(project):
    project.write("k.cl", leg() + leg("other") + "// cldrift: range a 2\n// cldrift: range x [1, 2]\n" + drift())
    project.check("k.cl", "--statistics")
    assert "search: 0 proved, 2 witnessed" in project.err and "bounds: 1 proved, 0 witnessed" in project.err
    project.check("k.cl", "--statistics")
    assert project.err == "cldrift: files: 1, kernels: 3, from the cache: 3\n"


def test_a_long_run_names_its_kernel_without_a_terminal(project):
    project.write("k.cl", drift())
    project.script("z3", "exec sleep 100")
    run = project.start(CLDRIFT, "check", "k.cl", "--engine", "smt", "--solver", "z3")
    try:
        assert run.stderr.readline() == "cldrift: info: [0/1 files, 0 kernels, 0 from the cache] k.cl: drift\n"
    finally:
        run.terminate()


def test_the_bounds_alone_find_no_witness(project):
    project.write("k.cl", leg() + copy())
    kernels = project.kernels("k.cl", "--engine", "bounds")
    assert [(each["results"], each["findings"]) for each in kernels.values()] == [("undecided", []), ("identical", [])]


def test_the_solvers_alone_lose_no_finding(project):
    project.write("k.cl", leg())
    kernel = project.kernels("k.cl", "--engine", "smt")["leg"]
    assert ("nonfinite-flip", "high") in [(each["check"], each["severity"]) for each in kernel["findings"]]
    assert set(kernel["sites"]["by_engine"]) <= {"z3", "cvc5"}
