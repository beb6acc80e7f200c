"""A baseline passes nothing that got worse, and follows its kernels and findings through harmless changes."""
import json
import os

import pytest

from project import copy, drift, leg


def kernel(body, parameters="global const float *x, global float *out, global float *more", before=""):
    return f"{before}kernel void k({parameters})\n{{\n    size_t i = get_global_id(0);\n    {body}\n}}\n"


def gate(project, before, after, *words, status):
    project.write("k.cl", before)
    project.check(".", "--write-baseline", "base.json")
    project.check(".", "--baseline", "base.json")
    project.write("k.cl", after)
    return project.check(".", "--baseline", "base.json", *words, status=status)


UNIT = "// cldrift: range x [0, 1]\n"
STEP = "float t = x[i] / 0.1f;\n    out[i] = t >= 5.0f ? 1.0f : 0.0f;\n    "
TENS = "// cldrift: range x [0, 29.999998]\n"
TABLE = "float t[{}] = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}}; out[i] = t[(int)(x[i] / 3.0f)];"
PUT = "void put(global float *to, float value) { *to = value; }\n"
OVER = "float over(float value) { return value > 3.0f ? 1.0f : 0.0f; }\n"
TWO_TESTS = kernel("out[i] = x[i] / x[i + 1] > 3.0f ? 1.0f : 0.0f; more[i] = x[i] * x[i] - 1 > 3.0f ? 1.0f : 0.0f;")
TWO_CALLS = kernel("out[i] = over(x[i] / x[i + 1]); more[i] = over(x[i] * x[i] - 1);", before=OVER)
SIGN = "float d = x[i] * x[i] - x[i + 1];\n    if (d > 0) out[i] = 1; // NOLINT(branch-flip)\n    "
TABLED = "global const float *x, global float *out, global float *more, global const int *order"
STRIDES = "global const float *x, global float *out, global float *more, uint a, uint b, uint c"
DOUBLES = "global const double *x, global double *out"


@pytest.mark.parametrize("before, after, message", [
    (kernel(STEP, before=UNIT), kernel(STEP + "more[i] = t >= 7.0f ? 3.0f : 0.0f;", before=UNIT), "error: this"),
    (kernel(STEP, before=UNIT),
     kernel(STEP + "float w[11] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}; more[i] = w[(int)ceil(t)];", before=UNIT),
     "overruns an array"),
    (kernel("out[0] = x[i]; more[i] += x[i];"), kernel("out[0] = x[i]; more[0] += x[i];"), "race on 'more'"),
    (kernel("out[0] = x[i];"), kernel("out[0] = x[i]; out[1] += x[i];"), "race on 'out'"),
    (kernel("out[0] = x[i];"), kernel("out[0] = x[i]; out[0] += 2 * x[i + 1];"), "race on 'out'"),
    (kernel(STEP + "more[i] = x[i];", STRIDES), kernel(STEP + "more[i % a * b + i / a * c] = x[i];", STRIDES),
     "may race on 'more' in a way that the baseline rules out"),
    (kernel(STEP + "more[i] = x[i];", TABLED), kernel(STEP + "more[order[i]] = x[i];", TABLED), "may race on 'more'"),
    (kernel("out[0] = x[i] / 3; // NOLINT\nmore[i] = x[i];", STRIDES),
     kernel("out[0] = x[i] / 3; // NOLINT\nmore[i % a * b + i / a * c] = x[i];", STRIDES), "may race on 'more'"),
    (kernel(STEP), kernel("more[i] = vendor(x[i]); " + STEP, before="float vendor(float);\n"), "can hide findings"),
    (kernel(STEP), kernel(STEP + "if (i == 7777777) more[i] = vendor(x[i]);", before="float vendor(float);\n"),
     "not modelled"),
    (copy(), copy("other").replace("x[1]", "exp(x[1])"), "the baseline has a proof of 'identical'"),
    (kernel("out[i] = x[i] / 3.0f;"), kernel("out[i] = x[i] / 3e-5f;"), "its usual gap"),
    (kernel("out[i] = exp(x[i]); more[i] = x[i];"), kernel("out[i] = exp(x[i]); more[i] = x[i] / 3.0f;"),
     "reaches 'more'"),
    (kernel("out[2 * i] = exp(x[i]); out[2 * i + 1] = sqrt(x[i]);", DOUBLES),
     kernel("out[2 * i] = exp(x[i]); out[2 * i + 1] = native_sqrt((float)x[i]);", DOUBLES), "the freedom 'native'"),
    (kernel(TABLE.format(11), before=TENS), kernel(TABLE.format(10), before=TENS), "now ends in 'overrun'"),
    (kernel("put(out, x[i]); put(more + i, x[i]);", before=PUT), kernel("put(out, x[i]); put(more, x[i]);", before=PUT),
     "also race on 'more'"),
    (kernel(SIGN), kernel(SIGN + "if (d < 0) more[i] = 7;"), "error: this condition"),
    (copy(), kernel("out[i] = exp(x[i]);"), "taken to be the baseline's 'copy'"),
    (kernel("out[i] = x[i] * x[i] + sqrt(x[i]);", DOUBLES),
     kernel("out[i] = x[i] * x[i] + native_sqrt((float)x[i]);", DOUBLES), "the freedom 'native'"),
    (leg(), leg().replace("sqrt(square)", "square > 0 ? 1 : 0"), "[branch-flip]")])
def test_what_got_worse_fails(project, before, after, message):
    assert message in gate(project, before, after, status=1)


def test_a_possible_race_passes_if_it_is_accepted_or_the_baseline_does_not_say(project):
    strided = kernel(STEP + "more[i % a * b + i / a * c] = x[i];", STRIDES)
    gate(project, strided, strided.replace("more", "other"), status=0)
    gate(project, strided, strided.replace("more", "other").replace("= x[i];", "= -x[i];"), status=0)
    gate(project, strided, strided.replace("= x[i];", "= x[i]; if (a > 9) more[i % a * b + i / a * c] = 0;"), status=0)
    gate(project, kernel(STEP + "more[i] = x[i];", STRIDES), strided, "--checks=-order-dependence", status=0)
    baseline = json.loads(project.read("base.json"))
    assert baseline["kernels"][0].pop("open_races") == []
    project.write("base.json", json.dumps(baseline))
    project.check(".", "--baseline", "base.json")


def test_a_deleted_barrier_fails_although_the_stores_before_it_may_race(project):
    source = kernel("int me = get_local_id(0);\nfor (int j = 0; j < n; j++) tile[at[me] + j] = x[i];\n"
                    "barrier(CLK_LOCAL_MEM_FENCE);\nout[i] = tile[at[me + 1]];",
                    "global const int *x, global int *out, global const int *at, local int *tile, int n")
    assert "may race on 'tile'" in gate(project, source, source.replace("barrier(CLK_LOCAL_MEM_FENCE);", ""), status=1)


def test_relaxed_options_fail_unless_the_proof_stands(project):
    source = kernel("out[i] = exp(x[i]);")
    assert "built with -cl-mad-enable" in gate(project, source, source, "-cl-mad-enable", status=1)
    gate(project, copy(), copy(), "-cl-mad-enable", status=0)
    project.write("k.cl", source)
    project.check(".", "--write-baseline", "base.json", "-cl-fast-relaxed-math")
    project.check(".", "--baseline", "base.json", "-cl-mad-enable")


@pytest.mark.parametrize("before, after", [
    (leg(), leg().replace("h * h - l * l", "h * h - l * l * 1.5f")),
    (leg(), leg("other").replace("square", "rest")),
    (leg() + copy(), leg()),
    (kernel("out[i] = native_divide(x[i], x[i + 1]);"), kernel("out[i] = x[i] / x[i + 1];")),
    (TWO_TESTS, TWO_CALLS), (TWO_CALLS, TWO_TESTS),
    (kernel("out[i] = x[i] / 3.0f; more[i] = exp(x[i]);"),
     kernel("put(out + i, x[i] / 3.0f); put(more + i, exp(x[i]));", before=PUT)),
    (leg("a") + copy("b"), leg("b") + copy("c")),
    (copy(), copy() + kernel("out[i] = exp(x[i]);"))])
def test_what_got_no_worse_passes(project, before, after):
    gate(project, before, after, status=0)


@pytest.mark.parametrize("closed_later", ["", "/* A copy. */\n"])
@pytest.mark.parametrize("head", ["kernel void leg(", "__attribute__((vec_type_hint(float))) void kernel leg\n("])
def test_a_comment_that_hides_a_listed_kernel_is_an_error(project, closed_later, head):
    project.write("other.cl", copy())
    rest = closed_later and closed_later + copy()
    text = leg().replace("kernel void leg(", head) + rest
    assert "k.cl:1:1: error" in gate(project, text, "/* tidy up\n" + text, status=2)


def test_a_kernel_moves_with_its_findings_and_its_proofs(project):
    project.write("a.cl", leg() + copy() + drift())
    project.check(".", "--write-baseline", "base.json")
    project.write("a.cl", drift())
    project.write("b.cl", leg() + copy())
    for words in ["."], ["b.cl"], [".", "--shard", "2/2"]:
        project.check(*words, "--baseline", "base.json")
    project.write("b.cl", leg() + copy().replace("x[1]", "exp(x[1])"))
    project.check("b.cl", "--baseline", "base.json", status=1)
    project.write("a.cl", leg())
    project.write("b.cl", leg())
    assert "b.cl:4:12: error" in project.check(".", "--baseline", "base.json", status=1)


def test_links_lead_to_the_same_entries_and_settings(project):
    project.write("real/src/k.cl", leg())
    project.write("real/cldrift.toml", 'baseline = "base.json"')
    os.symlink("real", project.root / "link")
    os.symlink("real/src", project.root / "inner")
    os.symlink("real/src/k.cl", project.root / "alias.cl")
    project.check("real", "--write-baseline", "link/base.json")
    assert json.loads(project.read("real/base.json"))["kernels"][0]["file"] == "src/k.cl"
    for path in "link", "inner", "alias.cl", str(project.root / "link/src/k.cl"):
        assert "silenced finding" in project.check(path)


def test_a_baseline_that_matches_nothing_says_so(project):
    project.write("a.cl", leg())
    project.write("b.cl", drift())
    project.check("a.cl", "--write-baseline", "base.json")
    assert "no entry of this baseline matches" in project.check("b.cl", "--baseline", "base.json")
    assert "no entry" not in project.check(".", "--baseline", "base.json")


def test_an_entry_without_details_accepts_and_guards(project):
    project.write("base.json", json.dumps({"cldrift-baseline": 1, "kernels": [
        {"file": "k.cl", "variant": "", "kernel": "leg", "control": "stable", "results": "differ",
         "findings": [{"id": "00000000", "check": "nonfinite-flip", "severity": "high"},
                      {"id": "00000001", "check": "result-drift", "severity": "medium"}]},
        {"file": "k.cl", "variant": "", "kernel": "copy", "control": "stable", "results": "identical",
         "findings": []}]}))
    project.write("k.cl", leg() + copy())
    project.write("new.cl", drift())
    project.check("new.cl", "--write-baseline", "base.json")
    project.check(".", "--baseline", "base.json")
    project.write("k.cl", leg() + drift("renamed"))
    assert "has a proof of 'identical'" in project.check(".", "--baseline", "base.json", status=1)


@pytest.mark.parametrize("outer, inner, status", [
    ('fail-on = "medium"', 'options = "-DN=4"', 1),
    ('[[override]]\nfiles = "sub"\nkernels = "leg"\nrequire = "identical"', "", 1),
    ('[variants.one]\nfail-on = "high"', "", 1),
    ('fail-on = "medium"\nchecks = "-nonfinite-flip"\ntolerance = "0"', "", 1),
    ('fail-on = "medium"', 'fail-on = "none"', 0),
    ('fail-on = "medium"\nchecks = "-nonfinite-flip,-result-drift"', "", 0),
    ('checks = "-nonfinite-flip,-result-drift"', 'fail-on = "medium"', 1)])
def test_a_nested_file_stays_under_the_gate(project, outer, inner, status):
    project.write("cldrift.toml", outer)
    project.write("sub/cldrift.toml", inner)
    project.write("sub/k.cl", leg())
    project.check(".", status=status)
    project.check("k.cl", cwd=project.root / "sub", status=status)


def test_a_check_that_is_off_hides_no_other(project):
    project.write("k.cl", kernel(STEP + "more[i] = x[i + 100 * (int)t];", before=UNIT))
    for off in "branch-flip", "index-flip":
        project.check(".", "--fail-on", "medium", f"--checks=-result-drift,-{off}", status=1)
