"""Launches that do not start at zero: what is proved of them, and their witnesses."""
import pytest

STENCIL = """kernel void k(global const float *x, global int *y, float s)
{
    int i = get_global_id(0);
    y[i] = (int)(x[i - 1] * s + x[i]);
}
"""
# Only work-items from the fourth on compute anything that can differ.
LATE = """kernel void k(global const float *x, global float *y)
{
    size_t i = get_global_id(0);
    y[i] = i >= 4 ? x[i] * x[i - 1] + 1.0f : 0;
}
"""


def test_a_kernel_that_needs_an_offset_is_told_how_to_state_it_and_then_gets_its_warning(project):
    project.write("k.cl", STENCIL.replace("i - 1", "i - 2").replace("x[i])", "x[i + 1])"))
    assert "--assume 'global-offset.x == 1'" in project.check("k.cl", "--global-size", "2")
    kernel = project.kernels("k.cl", "--assume", "global-offset.x == 2")["k"]
    [witness] = [finding["witness"] for finding in kernel["findings"] if finding["check"] == "index-flip"]
    assert [run["global_offset"] for run in witness["runs"]] == [[2], [2]]
    assert witness["work_item"][0] >= 2


@pytest.mark.parametrize("engines", [[], ["--no-symmetry"], ["--local-size", "2"],
                                     ["--local-size", "2", "--no-symmetry"],
                                     ["--range", "x=[1,2]", "--tolerance", "0"]])
@pytest.mark.parametrize("relation", ["== 2", "<= 1", ">= 1", "!= 0"])
def test_a_stated_offset_overrules_the_zero_that_a_stated_size_implies(project, relation, engines):
    project.write("k.cl", LATE)
    kernel = project.kernels("k.cl", "--global-size", "4", "--assume", f"global-offset.x {relation}", *engines)["k"]
    assert kernel["results"] in (["differ", "undecided"] if relation == "<= 1" else ["differ"])


@pytest.mark.parametrize("stated", [[], ["--assume", "global-offset.x == 0"]])
def test_a_launch_of_a_stated_size_otherwise_starts_at_zero(project, stated):
    project.write("k.cl", LATE)
    assert project.kernels("k.cl", "--global-size", "4", *stated)["k"]["results"] == "identical"


@pytest.mark.parametrize("sizes", [["--global-size", "8", "--local-size", "4"], ["--assume", "n % local-size.x == 0"]])
def test_a_race_that_only_the_offset_makes_is_not_proved_away(project, sizes):
    project.write("k.cl", """kernel void k(global int *y, int n) {
        size_t i = get_global_id(0), own = get_group_id(0) * get_local_size(0) + get_local_id(0);
        y[i] = y[own] + n;
    }""")
    assert project.kernels("k.cl", *sizes)["k"]["results"] == "identical"
    assert project.kernels("k.cl", *sizes, "--assume", "global-offset.x == 1")["k"]["results"] == "differ"


def test_an_offset_that_an_argument_gives_is_met(project):
    project.write("k.cl", STENCIL.replace("float s", "float s, int halo").replace("i - 1", "i - halo"))
    kernel = project.kernels("k.cl", "--assume", "global-offset.x == halo", "--range", "halo=[1,3]")["k"]
    witness = kernel["findings"][0]["witness"]
    assert witness["runs"][0]["global_offset"] == [int(witness["args"][3]["hex"][:2], 16)]


def test_the_search_tries_more_of_a_range_of_offsets_than_its_start(project):
    project.write("k.cl", LATE.replace("i >= 4", "i >= 48"))
    kernel = project.kernels("k.cl", "--global-size", "16", "--assume", "global-offset.x <= 48")["k"]
    assert kernel["results"] == "differ"


def test_the_advice_names_an_offset_that_is_not_stated_yet(project):
    project.write("k.cl", "kernel void k(global const float *x, global float *y) {\n"
                  "int i = get_global_id(0), j = get_global_id(1); y[16 * j + i] = x[16 * (j - 1) + i - 1]; }")
    assert "'global-offset.y == 1'" in project.check("k.cl", "--global-size", "4x4", "--assume", "global-offset.x == 1")


def test_a_proof_says_so_if_the_kernel_stores_nothing(project):
    project.write("k.cl", "kernel void k(global float *x) { if (get_global_id(0) == 0) x[0] = x[1] * x[2] + x[3]; }")
    assert "is idle: it stores nothing" in project.check("k.cl", "--assume", "global-offset.x == 2")
    assert "stores nothing" not in project.check("k.cl", "--range", "x=[1,2]", "--tolerance", "abs:1")


@pytest.mark.parametrize("relation", ["== 2", ">= 2", "> 1"])
@pytest.mark.parametrize("size", [[], ["--global-size", "4"]])
def test_the_bounds_leave_out_only_the_ids_before_the_offset(project, relation, size):
    body = "kernel void {}(global float *x) {{ if (get_global_id(0) == {}) x[0] = x[1] * x[2] + x[3]; }}\n"
    project.write("k.cl", body.format("before", 1) + body.format("first", 2))
    kernels = project.kernels("k.cl", "--engine", "bounds", "--assume", f"global-offset.x {relation}", *size)
    assert (kernels["before"]["results"], kernels["first"]["results"]) == ("identical", "undecided")
