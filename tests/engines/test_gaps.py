"""The gaps that a report shows."""
import pytest

GROW = """// cldrift: range x [1, 10]
kernel void k(global const float *x, global float *y, global float *z)
{ size_t i = get_global_id(0); y[i] = exp(x[i]); z[i] = exp(x[i]); }
"""


@pytest.mark.parametrize("tolerance", ["rel:1e-5", "ulp:64"])
def test_a_relative_tolerance_shows_relative_gaps(project, tolerance):
    project.write("k.cl", GROW)
    words = ["k.cl", "--tolerance", f"y={tolerance}", "--tolerance", "z=abs:1"]
    y, z = project.kernels(*words)["k"]["outputs"]
    assert "relative" not in z
    assert 3e-7 < y["relative"]["witnessed_gap"] <= y["relative"]["proved_gap"] < 1e-6 < y["witnessed_gap"]
    text = project.check(*words)
    assert "the relative gap in 'y' reaches" in text and "relative gap in 'z'" not in text
    assert "The relative gap in <code>y</code> reaches" in project.check(*words, "--format", "html")


def test_a_result_that_cancels_has_no_relative_bound(project):
    project.write("k.cl", GROW.replace("y[i] = exp(x[i])", "y[i] = exp(x[i]) - 20"))
    y, _ = project.kernels("k.cl", "--tolerance", "rel:1e-5")["k"]["outputs"]
    assert y["relative"]["proved_gap"] is None and y["proved_gap"] < 1
    assert y["relative"]["witnessed_gap"] > 0
