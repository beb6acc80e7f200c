"""What fails the gate, what silences a finding, and how SARIF tells it."""
import json
import re

import pytest

from project import copy, drift, leg

GAP = ["--range", "x=[1,2]", "--tolerance", "0"]
# No engine knows what this function does.
UNKNOWN = "float vendor(float);\nkernel void unknown(global float *x) { *x = vendor(*x); }\n"


def test_fail_on(project):
    project.write("leg.cl", leg())
    project.write("drift.cl", drift())
    project.write("unknown.cl", UNKNOWN)
    assert "warning: NaN" in project.check(".")
    assert "leg.cl:4:12: error: NaN" in project.check(".", "--fail-on", "high", status=1)
    project.check("drift.cl", "unknown.cl", "--fail-on", "medium")
    assert "error: this stores" in project.check("drift.cl", "--fail-on", "low", "--severity", "high", status=1)
    assert "'unknown' is undecided" in project.check("unknown.cl", "--fail-on", "high,undecided", status=1)
    project.check(".", "--fail-on", "high", "--format", "json", status=1)
    assert project.err.startswith("leg.cl:4:12: error: NaN")
    project.write("broken.cl", "kernel void k() { oops }")
    project.check("broken.cl", "drift.cl", "--fail-on", "high", status=2)


def test_a_required_proof_is_not_waived(project):
    project.write("k.cl", copy() + drift().replace("b;", "b; // NOLINT"))
    project.write("cldrift.toml", '[[override]]\nkernels = "copy"\nrequire = "identical"')
    project.check(".")
    project.check(".", "--write-baseline", "base.json")
    text = project.check(".", "--require", "identical", "--baseline", "base.json", status=1)
    assert "k.cl:5:13: error: the verdict on the results of 'drift' is differ, and 'identical' is required" in text


def test_a_baseline_survives_moves_and_catches_what_is_new(project):
    project.write("src/k.cl", leg())
    project.write("cldrift.toml", 'baseline = "base.json"')
    project.check(".", "--write-baseline", "base.json")
    reformatted = leg().replace(" * ", "*").replace(" - ", "\n\t- ").replace("\n", "\r\n")
    project.write("src/k.cl", "// moved\n\n" + copy() + reformatted)
    assert "silenced finding" in project.check("k.cl", cwd=project.root / "src")
    project.write("src/k.cl", leg() + leg("second"))
    text = project.check(".", status=1)
    assert "k.cl:9:12: error" in text and "k.cl:4:12" not in text


def test_a_baseline_catches_a_rise_and_a_lost_proof(project):
    project.write("k.cl", drift())
    project.write("proved.cl", copy())
    project.write("unknown.cl", UNKNOWN)
    project.check(".", "--write-baseline", "base.json")
    project.check(".", "--baseline", "base.json", "--fail-on", "low,undecided")
    assert "the baseline has this as low" in project.check("k.cl", "--baseline", "base.json", *GAP, status=1)
    project.write("proved.cl", copy().replace("x[1]", "exp(x[1])"))
    assert "the baseline has a proof of 'identical'" in project.check(".", "--baseline", "base.json", status=1)


def test_writing_a_baseline_loses_nothing(project):
    project.write("a.cl", leg("one") + leg("two"))
    project.write("b.cl", leg())
    project.write("gone.cl", leg())
    project.check(".", "--write-baseline", "base.json")
    (project.root / "gone.cl").unlink()
    project.check("a.cl", "--kernel", "one", "--write-baseline", "base.json")
    assert [entry["kernel"] for entry in json.loads(project.read("base.json"))["kernels"]] == ["one", "two", "leg"]
    assert "cannot read b.cl as a baseline" in project.check(".", "--write-baseline", "b.cl", status=2)
    assert project.read("b.cl") == leg()
    project.write("base.json", '{"cldrift-baseline": 2}')
    assert "has version 2" in project.check(".", "--baseline", "base.json", status=2)


@pytest.mark.parametrize("old, new, status", [
    ("(square);", "(square); // NOLINT(nonfinite-flip)", 0),
    ("l * l;", "l * l; /* NOLINT(bugprone-x, nonfinite-*): the host checks */", 0),
    ("{", "{ // NOLINTNEXTLINE(nonfinite-flip)", 0),
    ("(square);", "(square); // NOLINT", 0),
    ("(square);", "(square); // NOLINT: the host checks", 0),
    ("(square);", "(square); // NOLINT (nonfinite-flip)", 0),
    ("(square);", "(square); // NOLINT(branch-flip)", 1),
    ("(square);", "(square); // NOLINT (readability-magic-numbers)", 1),
    ("(square);", "(square); // NOLINT is not allowed here", 1),
    ("(square);", "(square); // we took out the NOLINT", 1),
    ("(square);", '(square); printf("// NOLINT: ");', 1),
    ("(square);", "(square); // NOLINTNEXTLINE", 1),
    ("(square);", "(square); // NOLINTBEGIN", 1),
    ("(square);", "(square); int NOLINT;", 1)])
def test_nolint_at_a_site_or_its_cause(project, old, new, status):
    project.write("k.cl", leg().replace(old, new))
    project.check("k.cl", "--fail-on", "high", status=status)


def test_a_nolint_that_matches_nothing_gets_a_notice(project):
    project.write("root.h", "float root(float h, float l) { return sqrt(h * h - l * l); } // NOLINT(nonfinite-flip)\n")
    project.write("a.cl", '#include "root.h"\nkernel void a(global float *x) { *x = root(x[1], x[2]); }')
    project.write("b.cl", '#include "root.h"\nkernel void b(global float *x) { *x = root(x[1], 0); }')
    project.write("c.cl", copy().replace("x[1];", "x[1]; // NOLINT(index-flip, result-drfit, bugprone-other)"))
    text = project.check(".", "--fail-on", "high")
    assert "c.cl:3:21: remark: this NOLINT(index-flip) matches no finding" in text
    assert "'result-drfit' in this NOLINT is not a check" in text
    assert "bugprone" not in text and "root.h" not in text


def test_sarif(project):
    project.write("my kernels/é.cl", leg().replace("*out =", "/* é */ *out =") + drift())
    project.write("broken.cl", "kernel void k() { oops; }")

    def log(*words):
        project.check(".", "--format", "sarif", *words, status=2)
        return json.loads(project.out)["runs"][0]
    run = log("--fail-on", "high")
    [result] = run["results"]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "nonfinite-flip"
    assert result["level"] == "error"
    place = result["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "my%20kernels/%C3%A9.cl"
    line = project.read("my kernels/é.cl").splitlines()[place["region"]["startLine"] - 1]
    assert line[place["region"]["startColumn"] - 1:place["region"]["endColumn"] - 1] == "sqrt(square)"
    assert any("contraction" in each["message"]["text"] for each in result["relatedLocations"])
    assert not run["invocations"][0]["executionSuccessful"]
    project.write("my kernels/é.cl", "\n\n" + leg().replace("(square);", "(square); // NOLINT"))
    assert log()["results"] == []
    [silenced] = log("--all", "--severity", "high")["results"]
    assert silenced["suppressions"][0]["kind"] == "inSource"
    assert silenced["partialFingerprints"] == result["partialFingerprints"]


def test_a_sarif_message_links_to_each_cause(project):
    project.write("k.cl", "kernel void k(global float *x)\n{\n    x[2] = sqrt(x[0] * x[0] - x[1] * x[1]);\n}\n")
    [finding] = [each for each in project.kernels("k.cl")["k"]["findings"] if each["severity"] == "high"]
    [result] = json.loads(project.check("k.cl", "--format", "sarif"))["runs"][0]["results"]
    links = re.findall(r"\[((?:[^][\\]|\\[][\\])*)\]\((\d+)\)", result["message"]["text"])
    assert len(links) == len(finding["causes"]) > 0
    for text, number in links:
        [target] = [each for each in result["relatedLocations"] if each["id"] == int(number)]
        assert r"x\[" in text and target["message"]["text"] == text.replace("\\", "") + " (contraction)"


def test_gitlab(project):
    def entries(*words, status=0):
        project.check(*words, "--format", "gitlab", status=status)
        return json.loads(project.out)
    project.write("my kernels/é.cl", leg() + leg("twin") + drift())
    first, twin = entries("./my kernels")
    assert first["location"] == {"path": "my kernels/é.cl", "lines": {"begin": 4}}
    assert (first["check_name"], first["severity"]) == ("nonfinite-flip", "critical")
    assert first["description"].startswith("leg: NaN") and "é.cl:3, this product" in first["description"]
    assert first["fingerprint"] != twin["fingerprint"]
    project.write("my kernels/é.cl", "\n" + leg() + leg("twin").replace("(square);", "(square); // NOLINT") + drift())
    [moved] = entries(project.root, "--fail-on", "high", status=1)
    assert (moved["fingerprint"], moved["severity"]) == (first["fingerprint"], "blocker")
    assert moved["location"] == {"path": "my kernels/é.cl", "lines": {"begin": 5}}
    assert {each["severity"] for each in entries(".", "--all")} == {"critical", "info", "minor"}
    project.write("my kernels/é.cl", drift())
    assert entries(".") == []
    project.write("broken.cl", "kernel void k() { oops; again; }")
    listed = entries(".", "--require", "identical", status=2)
    assert {each["check_name"] for each in listed} == {"not-checked", "missing-proof"}
    assert len({each["fingerprint"] for each in listed}) == len(listed)


def test_a_nolint_at_a_flip_hides_nothing_that_the_flip_cannot_change(project):
    project.write("k.cl", """kernel void k(global const float *x, global int *o, global float *z, float s, float t) {
        int i = get_global_id(0);
        float u = x[i] / s;
        o[i] = (int)u; // NOLINT
        z[i] = sqrt(u * u - t * t);
    }""")
    assert re.search(r"k.cl:5:\d+: .* NaN", project.check("k.cl", "--fail-on", "medium", status=1))


@pytest.mark.parametrize("lines, status", [([], 1), ([1], 0), ([3], 1), ([4], 1), ([3, 4], 0)])
def test_a_helper_is_silenced_by_itself_or_at_all_its_calls(project, lines, status):
    source = ["int cell(float u) { return (int)u; }",
              "kernel void k(global float *a, global int *p, float s, float t) {",
              "p[0] = cell(a[0] / s);", "p[1] = cell(a[1] / t);", "}"]
    project.write("k.cl", "".join(f"{line}{' // NOLINT' * (at in lines)}\n" for at, line in enumerate(source, 1)))
    text = project.check("k.cl", "--fail-on", "medium", status=status)
    assert ("no NOLINT covers this call" in text) == (lines in ([3], [4]))


@pytest.mark.parametrize("body, open_line", [
    ("add(p, 1); // NOLINT\nadd(q, a[get_global_id(0)]);", 6),
    ("*p = cell(a[0] / s); // NOLINT\n*q = cell(a[1] / t + *p);", 6),
    ("*p = outer(a[0], s); // NOLINT\n*q = outer(a[1], t);", 6),
    ("float u = a[0] / s; // NOLINT\nfloat v = a[1] / t; // NOLINT\n*p = cell(u);\n*q = cell(v);", None),
    ("*p = cell(a[0] / s); // NOLINT\n*q = cell(clamp(a[1] / t, 0.25f, 0.5f));", None)])
def test_the_calls_that_need_a_nolint_are_those_that_may_have_the_fault(project, body, open_line):
    project.write("k.cl", "int cell(float u) { return (int)u; }\nint outer(float a, float s) { return cell(a / s); }\n"
                  "void add(global int *p, int v) { *p += v; }\n"
                  f"kernel void k(global float *a, global int *p, global int *q, float s, float t) {{\n{body}\n}}")
    text = project.check("k.cl", "--no-fixes", "--fail-on", "medium", status=int(bool(open_line)))
    assert re.findall(r"k.cl:(\d+):\d+: note: no NOLINT covers this call", text) == [str(open_line)] * bool(open_line)


@pytest.mark.parametrize("body, status", [
    ("*p = cell(ratio(a[0], s)); // NOLINT\n*q = (int)ratio(a[1], t);", 1),
    ("float u = a[0] / s;\n*p = cell(u); // NOLINT\n*q = (int)(u * 2);", 1),
    ("*p = cell(ratio(a[0], s)); // NOLINT\n*q = (int)ratio(a[1], t); // NOLINT", 0),
    ("float u = a[0] / s; // NOLINT\n*p = cell(u);\n*q = (int)(u * 2);", 0)])
def test_a_nolint_at_a_call_does_not_cover_another_place_with_the_same_cause(project, body, status):
    project.write("k.cl", "int cell(float u) { return (int)u; }\nfloat ratio(float x, float y) { return x / y; }\n"
                  f"kernel void k(global float *a, global int *p, global int *q, float s, float t) {{\n{body}\n}}")
    project.check("k.cl", "--no-fixes", "--fail-on", "medium", status=status)


def test_a_warning_that_joins_races_names_each_of_them(project):
    project.write("k.cl", "kernel void k(global float *a, global int *p, global int *q, global float *o) {\n"
                  "int i = get_global_id(0);\np[0] = i;\nq[1] += i;\no[i] = a[i];\na[i + 1] = 2 * a[i];\n}\n")
    assert set(re.findall(r"race on '(\w)'", project.check("k.cl"))) == set("pqa")


def test_copies_that_fail_the_gate_are_one_error_that_names_each_place(project):
    body = "kernel void {}(global float *x, float h, float l) {{\n*x = 2 * sqrt(h * h - l * l);{}\n}}\n"
    project.write("k.cl", body.format("one", " // NOLINT") + body.format("two", "") + body.format("three", ""))
    text = project.check("k.cl", "--no-fixes", "--fail-on", "medium", status=1)
    assert re.findall(r"k.cl:(\d+):\d+: (error|note: the same fault)", text) == [
        ("5", "error"), ("8", "note: the same fault")]
    brief = project.check("k.cl", "--no-fixes", "--fail-on", "medium", "-o", "report.txt", status=1)
    assert re.findall(r"k.cl:(\d+):\d+: error", brief) == ["5", "8"]


def test_an_error_that_joins_races_names_each_object_of_a_line(project):
    project.write("k.cl", "kernel void k(global int *p, global int *q, global int *r) {\nint i = get_global_id(0);\n"
                  "p[0] += i;\nint t = i;\nt *= t;\nt += 2;\nt *= i;\nq[0] += t; r[0] += t;\n}\n")
    assert set(re.findall(r"race on '(\w)'", project.check("k.cl", "--fail-on", "high", status=1))) == set("pqr")


def test_two_spellings_of_a_path_are_one_place(project):
    project.write("leg.cl", "kernel void leg(global float *x, float h, float l) {\n*x = sqrt(h * h - l * l);\n}\n")
    project.write("all.cl", "kernel void none(void) {}\n")
    project.write("cldrift.toml", '[[override]]\nfiles = "all.cl"\nprepend = ["leg.cl"]')
    text = project.check("./leg.cl", "./all.cl", "--no-fixes")
    assert text.count(": warning: ") == 1 and "the same fault" not in text


TWINS = """kernel void twins(global const float *a, global float *p, global float *q) {
    float u = a[0] * a[0] - a[1] * a[1];%s
    float v = a[2] * a[2] - a[3] * a[3];%s
    *p = sqrt(u);
    *q = sqrt(v);
}
"""


@pytest.mark.parametrize("first, second, status", [(0, 0, 1), (1, 0, 1), (0, 1, 1), (1, 1, 0)])
def test_twins_are_one_warning_but_each_needs_its_own_nolint(project, first, second, status):
    project.write("k.cl", TWINS % (" // NOLINT" * first, " // NOLINT" * second))
    assert project.check("k.cl").count("warning: NaN") == status
    project.check("k.cl", "--fail-on", "medium", status=status)
