"""Relations between the elements of buffers: every witness meets them exactly, and the search still finds one."""
import struct
from fractions import Fraction

import pytest

KERNEL = """kernel void k(global const float *p, global const float *rho,
              global const float2 *v, global const float2 *w,
              float c, float d, int n, read_only image2d_t picture, global float *out, global int *above)
{
    size_t i = get_global_id(0) + 2;
    out[i] = p[i] * rho[i] + c * v[i].x + d * w[i].y;
    above[i] = p[i] * c + v[i].y > rho[i + 1] / 3.0f + w[i].x + n;
}
"""


def write(project, annotations):
    project.write("k.cl", "".join(f"// cldrift: {annotation}\n" for annotation in annotations) + KERNEL)


def elements_of(witness):
    """The exact values at each index, for as long as the longest buffer lasts."""
    columns = {}
    for argument in witness["args"]:
        if argument["name"] in ("p", "rho", "v", "w", "c", "d", "n"):
            data = bytes.fromhex(argument["hex"]).ljust(argument.get("size", 4), b"\0")
            columns[argument["name"]] = [Fraction(x) for x, in struct.iter_unpack("if"[argument["name"] != "n"], data)]
    for name in "vw":
        lanes = columns.pop(name)
        columns |= {f"{name}x": lanes[::2], f"{name}y": lanes[1::2]}
    shared = {name: columns.pop(name)[0] for name in "cdn"}
    return [shared | {name: column[i] for name, column in columns.items() if i < len(column)}
            for i in range(max(map(len, columns.values())))]


@pytest.mark.parametrize("annotations, holds", [
    (["assume p <= 1.2 * rho"], lambda e: 5 * e["p"] <= 6 * e["rho"]),
    (["assume p > rho"], lambda e: e["p"] > e["rho"]),
    (["range rho [1, 2]", "assume p >= 1000 * rho", "assume p <= 1000.5 * rho"],
     lambda e: 1 <= e["rho"] <= 2 and 1000 <= e["p"] / e["rho"] <= 1000.5),
    (["assume p == 2 * rho + v.x"], lambda e: e["p"] == 2 * e["rho"] + e["vx"]),
    (["assume v.x * v.x + v.y * v.y <= c * c / 4.0", "assume c < d"],
     lambda e: 4 * (e["vx"] ** 2 + e["vy"] ** 2) <= e["c"] ** 2 and e["c"] < e["d"]),
    (["assume v < w - 3"], lambda e: e["vx"] < e["wx"] - 3 and e["vy"] < e["wy"] - 3),
    (["assume c * d >= 7.5 + n"], lambda e: e["c"] * e["d"] >= Fraction(15, 2) + e["n"]),
    (["assume p * 1.380649e-23 * 6.02214076e23 < rho"],
     lambda e: e["p"] * Fraction("1.380649") * Fraction("6.02214076") < e["rho"]),
    (["assume 1.380649e-30 * p < 1e-31 * rho"], lambda e: e["p"] * Fraction("13.80649") < e["rho"]),
    (["unit v", "assume v.x >= 2 * v.y"],
     lambda e: e["vx"] >= 2 * e["vy"] and abs(e["vx"] ** 2 + e["vy"] ** 2 - 1) < 1e-6)])
def test_witnesses_meet_the_relations_at_every_index(project, annotations, holds):
    write(project, annotations)
    kernel = project.kernels("k.cl", "--no-fixes")["k"]
    assert (kernel["control"], kernel["results"]) == ("flips", "differ")
    for finding in kernel["findings"]:
        elements = elements_of(finding["witness"])
        assert all(holds(element) for element in elements[:3])
        assert all(holds(element) for element in elements if len(element) == len(elements[0]))


def test_a_flip_that_the_relation_rules_out_gets_no_witness(project):
    project.write("k.cl", """kernel void k(global const float *p, global const float *rho, global int *out)
{ size_t i = get_global_id(0); out[i] = p[i] / rho[i] > 1.5f; }
""")
    ranges = ["k.cl", "--no-fixes", "--range", "p=[1,4]", "--range", "rho=[1,4]"]
    assert project.kernels(*ranges)["k"]["control"] == "flips"
    assert project.kernels(*ranges, "--assume", "p <= 1.2 * rho", "--effort", "quick")["k"]["control"] != "flips"
    assert project.kernels(*ranges, "--assume", "p <= 1.6 * rho")["k"]["control"] == "flips"


@pytest.mark.parametrize("annotations, cause", [
    (["assume p < rho", "assume rho < p"], "no values of 'p', 'rho' were found"),
    (["range p [2, 3]", "range rho [0, 1]", "assume p <= 1.2 * rho"], "no values"),
    (["range p[4] 5", "range rho [0, 1]", "assume p <= rho"], "no values"),
    (["assume p * p + c * c < 0"], "no values"),
    (["unit v", "assume v.x + v.y > 1.5"], "no values"),
    (["assume c < d", "assume p <= c", "assume p >= d"], "no values"),
    (["assume p <= 2 * rho[1]"], "name the whole buffer"),
    (["assume p <= 2 * picture"], "is no buffer or number"),
    (["assume p <= 2.5 * q"], "no argument 'q'"),
    (["assume p / rho < 2"], "multiply both sides"),
    (["assume n / 2 < 7"], "number with a point"),
    (["assume c <= 2.5 * global-size.x"], "only integers")])
def test_a_mistake_is_named(project, annotations, cause):
    write(project, annotations)
    assert cause in project.check("k.cl", status=2)


def test_decimals_are_exact(project):
    write(project, ["range p 6", "range rho 5"])
    project.check("k.cl", "--effort", "quick", "--assume", "p == 1.2 * rho")
    assert "no values" in project.check("k.cl", "--assume", "p == 1.2f * rho", status=2)
