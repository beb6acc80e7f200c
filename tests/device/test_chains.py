"""Chains of kernels, declared in cldrift.toml."""
import json

import pytest

SCALE = """kernel void scale(global const float *x, global float *out, float a, float b)
{
    size_t i = get_global_id(0);
    out[i] = a * x[i] + b;
}
"""
LATER = """kernel void smooth(global const float *in, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = in[i] + in[i + 1];
}

kernel void threshold(global const float *in, global int *mask, float level)
{
    size_t i = get_global_id(0);
    mask[i] = in[i] > level ? 255 : 0;
}
"""


def declare(project, level, feeder="scale.cl:scale.out", more=""):
    project.write("scale.cl", SCALE)
    project.write("later.cl", LATER)
    project.write("cldrift.toml", f"""
[[override]]
kernels = ["scale"]
ranges = {{ x = [0, 1], a = [1, 2], b = [0.1, 0.5] }}
[[override]]
kernels = ["threshold"]
ranges.level = {level}
fed-by.in = "{feeder}"
{more}""")


def test_a_chain_flips_where_its_second_kernel_alone_is_stable(project):
    project.write("later.cl", LATER)
    assert project.kernels("later.cl")["threshold"]["control"] == "stable"
    declare(project, 1.3)
    project.check("later.cl", "--format", "json", "-o", "report.json")
    threshold = json.loads(project.read("report.json"))["files"][0]["kernels"][1]
    assert (threshold["control"], threshold["results"]) == ("flips", "differ")
    [finding] = threshold["findings"]
    assert (finding["check"], finding["severity"], finding["line"]) == ("branch-flip", "medium", 10)
    assert [fix["result"] for fix in finding["fixes"]] == ["advice"]
    assert [(cause["file"], cause["line"], cause["freedom"]) for cause in finding["causes"]] == [
        ("scale.cl", 4, "contraction")]
    assert finding["witness"]["args"][0]["from"] == {"stage": 0, "output": "out"}

    project.run("replay", "report.json", "--format", "json", "--device", "Portable")
    [witness] = json.loads(project.out)["witnesses"]
    assert {run["contraction"]: run["matched_run"] for run in witness["runs"]} == {True: 1, False: 0}


def test_ranges_and_gaps_are_carried(project):
    declare(project, 2.6, more='[[override]]\nkernels = ["smooth"]\nfed-by.in = "scale.cl:scale.out"')
    kernels = project.kernels(".")
    assert (kernels["threshold"]["control"], kernels["threshold"]["results"]) == ("stable", "identical")
    assert "fed-whole" in kernels["threshold"]["assumes"]
    [first], [second] = kernels["scale"]["outputs"], kernels["smooth"]["outputs"]
    assert kernels["smooth"]["results"] == "differ"
    assert 0 < second["witnessed_gap"] <= second["proved_gap"] < 1e-5
    assert second["proved_gap"] >= 2 * first["witnessed_gap"] > 0


def test_a_change_to_the_feeder_is_seen_through_the_cache(project):
    declare(project, 2.6, "later.cl:smooth.out", '[[override]]\nkernels = ["smooth"]\nfed-by.in = "scale.cl:scale.out"')
    [finding] = project.kernels("later.cl")["threshold"]["findings"]
    assert [stage["kernel"] for stage in finding["witness"]["stages"]] == ["scale", "smooth"]
    project.write("scale.cl", "#pragma OPENCL FP_CONTRACT OFF\n" + SCALE)
    assert project.kernels("later.cl")["threshold"]["control"] == "stable"


def test_a_kernel_may_feed_itself(project):
    project.write("step.cl", "kernel void advance(global float *x, float a) { *x = *x > 1 ? 0 : *x * a + 0.1f; }")
    assert project.kernels("step.cl")["advance"]["control"] == "stable"
    project.write("cldrift.toml", 'fed-by.x = "step.cl:advance.x"')
    assert project.kernels("step.cl")["advance"]["control"] == "flips"


@pytest.mark.parametrize("feeder, complaint", [
    ("scale.out", "FILE:KERNEL.RESULT"), ("absent.cl:scale.out", "absent.cl"), ("scale.cl:scal.out", "'scal'"),
    ("scale.cl:scale.y", "no argument of kernel 'scale'"), ("scale.cl:scale.x", "never writes"),
    ("later.cl:threshold.mask", "cannot feed")])
def test_a_wrong_feeder_is_refused(project, feeder, complaint):
    declare(project, 1, feeder)
    assert complaint in project.check("later.cl", status=2)


def test_a_gap_passes_through_an_image(project):
    project.write("k.cl", """
    kernel void paint(global const float4 *x, write_only image2d_t out, float a) {
        int i = get_global_id(0);
        write_imagef(out, (int2)(i, 0), a * x[i] + 0.1f);
    }
    kernel void cut(read_only image2d_t in, global int *mask) {
        int i = get_global_id(0);
        mask[i] = read_imagef(in, (int2)(i, 0)).x > 0.7f ? 255 : 0;
    }""")
    for highest, control in (1, "flips"), (0.2, "stable"):
        project.write("cldrift.toml", f"""ranges = {{ x = [0, {highest}], a = [1, 2] }}
            [[override]]
            kernels = ["cut"]
            fed-by.in = "k.cl:paint.out"
            """)
        assert project.kernels("k.cl")["cut"]["control"] == control
