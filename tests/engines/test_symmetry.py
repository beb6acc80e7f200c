"""The two-work-item query, the expansion and the dump of the parametric model."""
import shutil

import pytest

from project import SOURCE

FENCE = "barrier(CLK_LOCAL_MEM_FENCE);"
RACE_FREE = [
    "out[i] = in[i];",
    "out[2 * i] = in[i]; out[2 * i + 1] = out[2 * i];",
    "for (int k = 0; k < 4; k++) out[4 * i + k] = in[k];",
    "if (me == 0) out[get_group_id(0)] = in[i];",
    "atomic_inc((global int *)out);",
    f"tile[me] = in[i]; {FENCE} out[i] = tile[0];",
    f"for (int k = 0; k < n; k++) {{ tile[me] = in[k]; {FENCE} out[i] += tile[0]; {FENCE} }}",
    "out[get_global_id(0) + 1024 * get_global_id(1)] = in[get_global_id(0)];"]
# Each hides from small launches, so the prover alone stands between it and a wrong proof.
RACY = [
    "out[i == 70001 ? 0 : i] = in[i];",
    "out[i & 0xfffff] = in[i];",
    "if (i == 70001) ((global char *)out)[1] = 1; out[i] = in[i];",
    "out[i] = in[i]; barrier(CLK_GLOBAL_MEM_FENCE); if (i == 70001) out[i] = out[0];",
    "out[i] = in[i]; " + FENCE + " if (me == 700) out[i] = out[i - 1];",
    "tile[me] = in[i]; barrier(CLK_GLOBAL_MEM_FENCE); if (me == 700) out[i] = tile[0];",
    "tile[me] = in[i]; barrier(n); if (me == 700) out[i] = tile[0];",
    f"tile[me] = in[i]; if (n * 7 != 70007) {FENCE} out[i] = tile[0];",
    f"for (int k = 0; k < n; k++) {{ tile[me] = in[k]; {FENCE} if (k * 7 == 70007) out[i] += tile[0]; }}",
    f"for (int k = 0; k < n; k++) {{ tile[me] = in[k]; if (k * 7 != 70007) {FENCE} out[i] += tile[0]; {FENCE} }}",
    f"for (int k = 0; k < n; k++) {{ if (me == 700) out[i - k] = in[k]; if (me == 0) out[i - k] = 1; {FENCE} }}",
    "for (int k = 0; k < n; k++) if (k * 7 == 70007) out[0] = in[i];",
    "if (i == 70001) out[0] = 1.0f; else atomic_inc((global int *)out);"]


def kernel_of(body):
    return f"""kernel void k(global const float *in, global float *out, local float *tile, int n)
{{
    size_t i = get_global_id(0), me = get_local_id(0);
    {body}
}}
"""


def is_proved(model):
    return "race-free: proved" in model and ", given " not in model


@pytest.mark.parametrize("body", RACE_FREE[:-1] + RACY)
def test_two_work_items(project, body):
    project.write("k.cl", kernel_of(body))
    model = project.run("dump", "symmetry", "k.cl", "--engine", "smt", "--solver", "z3")
    assert is_proved(model) == (body in RACE_FREE)
    assert is_proved(project.run("dump", "symmetry", "k.cl", "--effort", "quick")) == (body in RACE_FREE)


@pytest.mark.parametrize("body, is_own", [("out[i] += in[0];", True), ("((global float2 *)out)[(int)i] = 1;", True),
                                          ("out[(ushort)i] = in[i];", False), ("out[i] = (out + i)[1];", False),
                                          ("out[i] = ((global short *)out)[i];", False)])
def test_own_elements_need_no_solver(project, body, is_own):
    project.write("k.cl", kernel_of(body))
    assert is_proved(project.run("dump", "symmetry", "k.cl", "--effort", "quick")) == is_own


def test_a_second_dimension_races_unless_the_sizes_rule_it_out(project):
    project.write("k.cl", kernel_of(RACE_FREE[-1]).replace("size_t i = get_global_id(0), me = get_local_id(0);", ""))
    assert "given assume global-size.x <= 1024" in project.run("dump", "symmetry", "k.cl")
    assert is_proved(project.run("dump", "symmetry", "k.cl", "--global-size", "1024x1024"))


@pytest.mark.parametrize("body, answers", [
    ("out[i / 2] = in[i];", ["sat"]),
    (RACY[0], ["unsat", "sat"]),
    ("out[i ^ 5] = in[i];", ["unsat", "unsat"])])
def test_a_race_on_sparse_numbers_spares_the_whole_query(project, body, answers):
    spy = project.programs / "z3"
    spy.write_text(f'#!/bin/sh\n{shutil.which("z3")} "$@" | tee -a "$0.log"\n')
    spy.chmod(0o755)
    project.write("k.cl", kernel_of(body))
    assert is_proved(project.run("dump", "symmetry", "k.cl")) == (answers[-1] == "unsat")
    assert spy.with_suffix(".log").read_text().split() == answers


def test_classes(project):
    model = project.run("dump", "symmetry", SOURCE / "tests/cases/parallel/tree_sum.cl")
    assert "class of all work-items: writes part" in model
    assert "class where me < gap && !(me == 0): reads part; writes part" in model


@pytest.mark.parametrize("name", ["tree_dot", "tiled_stencil", "blelloch_scan", "brent_kung_scan"])
def test_the_expansion_proves_a_bound_too(project, name):
    words = [SOURCE / f"tests/cases/parallel/{name}.cl", "--local-size", "8",
             "--range", "in=[0,1]", "--tolerance", "abs:2e-5"]
    for mode in [], ["--no-symmetry"]:
        kernel = project.kernels(*words, *mode)[name]
        assert kernel["results"] == "within-tolerance"
        assert 0 < kernel["outputs"][0]["witnessed_gap"] <= kernel["outputs"][0]["proved_gap"]


def test_the_expansion_says_what_it_needs(project):
    kernel = project.kernels(SOURCE / "tests/cases/parallel/tiled_stencil.cl", "--no-symmetry", "--range", "in=[0,1]",
                             "--tolerance", "abs:1e-6")["tiled_stencil"]
    assert kernel["results"] == "undecided"
    assert "stated sizes" in kernel["undecided"][0]["message"]


@pytest.mark.parametrize("values, complaint", [("TILE", "not a macro with values"), ("TILE=4,+", "does not compile"),
                                               ("TILE=4,undefined", "with TILE undefined"),
                                               ("TILE=4,8,N=1", "as many values"), ("TILE=4,8,TILE=1,2", "two lists"),
                                               ("TILE=4,8,local-size=4,x", "size")])
def test_a_wrong_variation(project, values, complaint):
    assert complaint in project.check(SOURCE / "tests/cases/parallel/varied_tile.cl", "--vary", values, status=2)
