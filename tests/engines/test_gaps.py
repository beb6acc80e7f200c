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


SUMS = {
    "plain": "for (int j = 0; j < n; j++) s += a[j] * b[j];",
    "scaled": "for (int j = 0; j < n; j++) s += scale * a[j] * b[j];",
    "from a start": "for (int j = m; j < n; j++) s += a[j] * b[j];",
    "within the launch": "for (int j = 0; j < min(m, (int)get_global_size(0)); j++) s += 128 * a[j] * b[j];",
    "nested": "for (int i = 0; i < m; i++) for (int j = 0; j < m; j++) s += a[i * m + j] * b[j];"}


def write_sum(project, loop):
    project.write("k.cl", f"""// cldrift: range a [0, 1]
// cldrift: range b [0, 1]
// cldrift: range scale [0.5, 2]
// cldrift: range m [0, 256]
kernel void k(global const float *a, global const float *b, float scale, int m, int n, global float *out)
{{ float s = 0; {loop} out[get_global_id(0)] = s; }}
""")


@pytest.mark.parametrize("loop", SUMS)
def test_a_long_sum_is_run_at_its_length_on_inputs_that_round_one_way(project, loop):
    """Random terms leave a gap of about one ulp of the sum, which is 0.004 at most."""
    write_sum(project, SUMS[loop])
    [output] = project.kernels("k.cl", "--no-fixes", "--range", "n=[1,65536]")["k"]["outputs"]
    assert output["witnessed_gap"] > 0.05


def test_a_length_beyond_the_budget_is_cut_short(project):
    write_sum(project, SUMS["plain"])
    [output] = project.kernels("k.cl", "--no-fixes", "--range", "n=[1,1000000000]")["k"]["outputs"]
    assert output["witnessed_gap"] > 1


def test_a_longer_loop_keeps_to_the_assumptions(project):
    write_sum(project, SUMS["from a start"])
    [output] = project.kernels("k.cl", "--no-fixes", "--range", "n=[1,65536]", "--assume", "n <= m + 4")["k"]["outputs"]
    assert 0 < output["witnessed_gap"] < 1e-6
