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
    smooth = '[[override]]\nkernels = ["smooth"]\nfed-by.in = "scale.cl:scale.out"\n'
    declare(project, 2.6, more=smooth)
    threshold = project.kernels(".")["threshold"]
    assert (threshold["control"], threshold["conditional"]["control"]) == ("undecided", "stable")
    [condition] = threshold["conditional"]["conditions"]
    assert condition.startswith("range in [0.")
    declare(project, 2.6, more=f'{smooth}[[override]]\nranges.in = {condition.removeprefix("range in ")}')
    kernels = project.kernels(".")
    assert (kernels["threshold"]["control"], kernels["threshold"]["results"]) == ("stable", "identical")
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
        project.write("cldrift.toml", f"""ranges = {{ x = [0, {highest}], a = [1, 2], out = [0, 0] }}
            [[override]]
            kernels = ["cut"]
            format.in = "float"
            fed-by.in = "k.cl:paint.out"
            """)
        assert project.kernels("k.cl")["cut"]["control"] == control


def fed(project, first, second, settings=""):
    """The report on `second`, whose `in` is the `out` of `first`."""
    project.write("k.cl", f"""#define I get_global_id(0)
    kernel void first(global const float *x, global const float *y, global float *out) {{ {first}; }}
    kernel void second(global const float *in, global float *result) {{ {second}; }}""")
    project.write("cldrift.toml", f'{settings}\n[[override]]\nkernels = ["second"]\nfed-by.in = "k.cl:first.out"')
    return project.kernels("k.cl", "--kernel", "second")["second"]


@pytest.mark.parametrize("first, second", [
    ("out[I] = sqrt(x[I] * x[I] - y[I] * y[I])", "result[I] = fabs(in[I]) >= 0.0f"),
    ("out[I] = x[I] + y[I]", "result[I] = min(in[I], 1.0f)"),
    ("out[I] = x[I] * y[I] * 0.0f", "result[I] = as_int(in[I]) >> 31"),
    ("out[I] = fmax(x[I], y[I])", "result[I] = copysign(1.0f, in[I])"),
    ("if (out[I] > 1.0f) out[I] = 1.0f", "result[I] = in[I] / 3.0f < 0.2f"),
    ("if (x[I] > 0) out[I] = 1.0f", "result[I] = in[I] / 3.0f < 0.2f"),
    ("out[I / 2] += x[I]", "result[I] = in[I]"),
], ids=["nan", "inf", "bits of a nan", "sign of zero", "in place", "unwritten", "race"])
def test_what_a_feeder_may_leave_is_not_proved_away(project, first, second):
    assert fed(project, first, second)["results"] in ("differ", "undecided")


@pytest.mark.parametrize("first", ["out[I] = x[I] + y[I]", "out[I] = fmax(x[I], y[I])", "out[I] = x[I] > 0"])
def test_an_exact_chain_needs_no_condition(project, first):
    assert fed(project, first, "result[I] = in[I] > 0.5f")["results"] == "identical"


def test_a_stated_range_holds_only_to_within_the_gap(project):
    ranges = "ranges = { x = [0, 1], y = [0, 1], in = [0, 0.75] }"
    assert fed(project, "out[I] = x[I] * y[I] + 0.1f", "result[I] = in[I] > 0.75f", ranges)["control"] != "stable"
    assert fed(project, "out[I] = x[I] * y[I] + 0.1f", "result[I] = in[I] > 0.76f", ranges)["control"] == "stable"


@pytest.mark.parametrize("step, is_proved", [
    ("3.9f * (in[i] - in[i] * in[i])", False), ("clamp(1.001f * in[i] + 1e-4f, 0.0f, 1.0f)", False),
    ("0.7f * in[i] + 0.1f", True)])
def test_a_loop_is_proved_only_at_a_fixed_point(project, step, is_proved):
    project.write("k.cl", f"""kernel void step_on(global const float *in, global float *out)
                              {{ size_t i = get_global_id(0); out[i] = {step}; }}""")
    project.write("cldrift.toml", 'ranges.in = [0, 1]\nfed-by.in = "k.cl:step_on.out"\ntolerance = "abs:1e-5"')
    project.check(".", "--require", "within-tolerance", status=0 if is_proved else 1)


def test_nothing_is_known_beyond_the_last_stage(project):
    project.write("k.cl", "".join(f"""kernel void k{n}(global const float *in, global float *out)
        {{ size_t i = get_global_id(0); out[i] = in[i]{" / 3" if n == 0 else ""}; }}\n""" for n in range(10)))
    project.write("cldrift.toml", "".join(
        f'[[override]]\nkernels = ["k{n}"]\nfed-by.in = "k.cl:k{n - 1}.out"\n' for n in range(1, 10)))
    assert project.kernels("k.cl", "--kernel", "k9")["k9"]["results"] == "undecided"


def test_a_condition_of_a_feeder_is_placed_there(project):
    project.write("k.cl", """kernel void load(read_only image2d_t picture, global float *out)
        { out[get_global_id(0)] = read_imagef(picture, (int2)(get_global_id(0), 0)).x; }
        kernel void cut(global const float *in, global int *mask)
        { mask[get_global_id(0)] = in[get_global_id(0)] > 0.2f; }""")
    project.write("cldrift.toml", '[[override]]\nkernels = ["cut"]\nfed-by.in = "k.cl:load.out"')
    cut = project.kernels("k.cl")["cut"]
    assert cut["control"] == "undecided" and "conditional" not in cut
    assert any("'format picture float'; state that for that kernel, at" in site["message"] for site in cut["undecided"])
    assert project.kernels("k.cl", "--image-format", "picture=float")["cut"]["results"] == "identical"


def test_a_gap_passes_a_kernel_that_writes_other_elements(project):
    project.write("k.cl", """#define I get_global_id(0)
        kernel void fill(global const float *x, global float *field) { field[I] = x[I] / 3; }
        kernel void edge(global float *field) { if (I == 0) field[0] = 0; }
        kernel void cut(global const float *in, global int *mask) { mask[I] = in[I] > 0.2f; }""")
    project.write("cldrift.toml", """ranges.x = [0, 1]
        [[override]]
        kernels = ["edge"]
        fed-by.field = "k.cl:fill.field"
        [[override]]
        kernels = ["cut"]
        fed-by.in = "k.cl:edge.field"
        """)
    cut = project.kernels("k.cl")["cut"]
    assert cut["control"] != "stable" and "conditional" not in cut


def test_a_loop_through_a_kernel_that_writes_other_elements(project):
    project.write("k.cl", """#define I get_global_id(0)
        kernel void step_on(global const float *u, global const float *f, global float *v)
        { v[I] = u[I] + f[I] * f[I]; }
        kernel void edge(global float *v) { if (I == 0) v[0] = 0; }""")
    project.write("cldrift.toml", """[[override]]
        kernels = ["step_on"]
        ranges = { u = [0, 100], f = [0, 1] }
        tolerance = "abs:2e-5"
        fed-by.u = "k.cl:edge.v"
        [[override]]
        kernels = ["edge"]
        fed-by.v = "k.cl:step_on.v"
        """)
    assert project.kernels("k.cl")["step_on"]["results"] in ("undecided", "differ")


def test_ground_rules_are_attacked_on_what_is_fed(project):
    project.write("k.cl", """#define I get_global_id(0)
        kernel void widen(global const int *x, global int *out) { out[I] = x[I] * 1000000; }
        kernel void triple(global const int *in, global int *out) { out[I] = mul24(in[I], 3); }""")
    project.write("cldrift.toml", """ranges.x = [100, 200]
        [[override]]
        kernels = ["triple"]
        fed-by.in = "k.cl:widen.out"
        """)
    triple = project.kernels("k.cl")["triple"]
    assert triple["results"] == "undecided" and triple["undecided"][0]["reason"] == "vacuous"
