"""Workers and solvers that die or hang, signals, and full devices: each gets a clear message, and none a pass."""
import os
import resource
import signal

import pytest

from project import CLDRIFT, SANITIZER, copy, drift, is_running, wait_for

BY_SOLVER = ["k.cl", "--engine", "smt", "--solver", "z3", "--fail-on", "high", "-j", "1"]


@pytest.fixture
def stalled(project):
    """Starts a run, and gives it with the ids of its worker and solver once they are stuck in the second kernel."""
    project.write("k.cl", copy("before") + drift() + copy("after"))
    project.script("z3", 'echo $PPID $$ >../ids.new; mv ../ids.new ../ids; exec sleep 100')
    started = []

    def start(*words):
        started.append(project.start(CLDRIFT, "check", *BY_SOLVER, *words))
        wait_for((project.root / "../ids").exists)
        return started[-1], *map(int, project.read("../ids").split())
    yield start
    for run in started:
        run.kill()


@pytest.mark.parametrize("victim, number, message", [
    ("worker", signal.SIGKILL, "its worker was killed"),
    ("worker", signal.SIGSEGV, "its worker died of a signal (Segmentation fault)"),
    ("worker", signal.SIGSTOP, "its worker took more than 3 s"),
    ("solver", signal.SIGKILL, "z3 was killed before it answered"),
    ("solver", signal.SIGSTOP, "its worker took more than 3 s")])
def test_a_fault_costs_one_kernel(project, stalled, victim, number, message):
    run, worker, solver = stalled("--timeout", "3" if number == signal.SIGSTOP else "60")
    os.kill(worker if victim == "worker" else solver, number)
    out, _ = run.communicate(timeout=60)
    assert run.returncode == 2 and f"k.cl:5:1: error: kernel 'drift' was not checked: {message}" in out
    assert "before" in out and "after " in out and out.count("identical") == 2
    assert not is_running(worker) and not is_running(solver) and not list(project.temporary.iterdir())
    assert not any(b'"name": "drift"' in entry.read_bytes() for entry in project.cache.iterdir())


@pytest.mark.skipif(bool(SANITIZER), reason="workers have no memory limit under ASan")
def test_a_memory_overrun_costs_one_kernel(project):
    helpers = "float f0(float x) { return x * x + x; }\n" + "".join(
        f"float f{n + 1}(float x) {{ return f{n}(f{n}(x)); }}\n" for n in range(15))
    project.write("k.cl", helpers + "kernel void huge(global float *x) { *x = f15(*x); }\n" + copy())
    text = project.check("k.cl", "--memory-limit", "80", status=2)
    assert "kernel 'huge' was not checked: its worker needed more than 80 MiB" in text and "identical" in text


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_nothing_behind(project, stalled, number):
    project.write("report.txt", "the last report")
    run, worker, solver = stalled("-o", "report.txt", "--write-baseline", "base.json")
    run.send_signal(number)
    assert "interrupted" in run.communicate(timeout=60)[1] and run.returncode == -number
    assert not is_running(worker) and not is_running(solver) and not list(project.temporary.iterdir())
    assert sorted(path.name for path in project.root.iterdir()) == ["k.cl", "report.txt"]
    assert project.read("report.txt") == "the last report"


def test_children_do_not_outlive_a_killed_run(stalled):
    run, worker, solver = stalled()
    run.kill()
    wait_for(lambda: not is_running(worker) and not is_running(solver), 10)


def test_a_full_device(project):
    project.write("k.cl", drift())
    with open("/dev/full", "w") as full:
        assert "cannot write to standard output: No space left" in project.check("k.cl", stdout=full, status=2)
    assert "cannot write to /dev/full: No space left" in project.check("k.cl", "-o", "/dev/full", status=2)


def test_a_disk_that_fills_up_loses_nothing(project):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
    project.write("k.cl", drift())
    project.write("report.json", "the last report")
    assert "nothing more is cached" in project.check("k.cl", preexec_fn=small_disk) and "differ" in project.out
    for words in ["--format", "json", "-o", "report.json"], ["--write-baseline", "base.json"]:
        assert f"cannot write to {words[-1]}" in project.check("k.cl", *words, preexec_fn=small_disk, status=2)
    assert "kernel 'drift' was not checked" in project.check(*BY_SOLVER, preexec_fn=small_disk, status=2)
    assert sorted(path.name for path in project.root.iterdir()) == ["k.cl", "report.json"]
    assert project.read("report.json") == "the last report" and not list(project.cache.iterdir())
