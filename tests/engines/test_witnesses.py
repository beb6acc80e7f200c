"""Witnesses are shrunk, speak the author's language, and come one for each cause."""
import struct

import pytest


def findings(project, body, parameters="global const float *a, global float *out", before=""):
    project.write("k.cl", f"{before}kernel void k({parameters})\n{{\n    size_t i = get_global_id(0);\n{body}\n}}\n")
    return project.kernels("k.cl", "--no-fixes")["k"]["findings"]


def warnings(*arguments, **options):
    return [finding for finding in findings(*arguments, **options) if finding["severity"] != "low"]


def floats_of(argument):
    data = bytes.fromhex(argument["hex"])
    return struct.unpack(f"<{len(data) // 4}f", data)


def is_plain(value):
    return struct.pack("<f", float(f"{value:.3g}")) == struct.pack("<f", value)


def test_a_steered_witness_has_one_long_number(project):
    (finding,) = warnings(project, "    out[i] = a[4 * i] * a[4 * i + 1] + a[4 * i + 2] * a[4 * i + 3] > 0.123456f;")
    assert sum(not is_plain(value) for value in floats_of(finding["witness"]["args"][0])) <= 1


def test_a_long_sum_keeps_only_the_terms_that_matter(project):
    body = "    float s = 0;\n    for (int k = 0; k < 32; k++) s += 0.3f * a[32 * i + k];\n    out[i] = s;"
    (finding,) = findings(project, body)
    assert sum(value != 0 for value in floats_of(finding["witness"]["args"][0])) <= 3


def test_names_calls_and_the_sweep(project):
    (finding,) = warnings(project, "    float square = less(a[2 * i], a[2 * i + 1]);\n    out[i] = sqrt(square);",
                          before="float less(float h, float l) { return h * h - l * l; }\n")
    assert "'square' is 0 as written and -" in finding["notes"][0]["message"]
    (cause,) = finding["causes"]
    assert cause["expression"] in ("h * h", "l * l") and [call["line"] for call in cause["calls"]] == [5]
    assert finding["sweep"]["at"] == sorted(set(finding["sweep"]["at"]))
    assert finding["sweep"]["first"] != finding["sweep"]["second"]


def test_one_cause_is_one_warning(project):
    body = "    float v = a[2 * i] * 0.3f + a[2 * i + 1];\n    out[2 * i] = v > 0.7f;\n    out[2 * i + 1] = {} > 2.3f;"
    (finding,) = warnings(project, body.format("v"))
    assert finding["notes"][-1]["message"] == "the same cause also shows here"
    (finding,) = warnings(project, body.format("a[2 * i] * 0.7f + a[2 * i + 1]"))
    assert finding["notes"][-1]["message"] == "the same fault is here too"
    assert len(warnings(project, body.format("a[2 * i] / a[2 * i + 1]"))) == 2


def test_a_step_in_a_fine_table_is_low(project):
    body = "    out[i] = table[(int)(a[i] / 3.0f * {}) & 1023];"
    parameters = "global const float *a, global const float *table, global float *out"
    assert [finding["check"] for finding in warnings(project, body.format("4.0f"), parameters)] == ["index-flip"]
    assert not warnings(project, body.format("1023.0f"), parameters)


def test_arms_that_the_host_may_make_meet_are_low_until_ranges_say_otherwise(project):
    body = "    float x = a[2 * i] * 0.3f + a[2 * i + 1];\n    out[i] = x < 0.37f ? p * x : q * x * x + r;"
    parameters = "global const float *a, float p, float q, float r, global float *out"
    assert not warnings(project, body, parameters)
    ranges = "".join(f"// cldrift: range {name} [1, 2]\n" for name in "pqr")
    assert [finding["check"] for finding in warnings(project, body, parameters, before=ranges)] == ["branch-flip"]


def test_an_index_whose_fraction_interpolates_is_low(project):
    body = "    float x = fabs(a[i]) / 0.25001f;\n    int k = (int)x;\n    out[i] = {};"
    parameters = "global const float *a, global const float *table, global float *out"
    assert warnings(project, body.format("table[k & 3] * (x - k)"), parameters)
    assert not warnings(project, body.format("mix(table[k & 3], table[(k + 1) & 3], x - k)"), parameters)


def test_large_witnesses_leave_room_for_warnings(project):
    drifts = "".join(f"    out[{4096 * row} + i] = a[i] * {row + 1}.1f + a[1];\n" for row in range(60))
    project.write("k.cl", "kernel void k(global const float *a, global float *out, global int *flag)\n{\n"
                  f"    size_t i = get_global_id(0);\n{drifts}    flag[i] = a[i] * a[2] + a[3] > 0.123456f;\n}}\n")
    kernel = project.kernels("k.cl", "--no-fixes")["k"]
    assert kernel["sites"]["witnessed"] == kernel["sites"]["exposed"] > 60 > len(kernel["findings"])
    assert any("witnesses are large" in hint for hint in kernel["hints"])
    assert "branch-flip" in [finding["check"] for finding in kernel["findings"] if finding["severity"] != "low"]


@pytest.mark.parametrize("body, warnings", [
    ("int row = n / scale; out[0] = row; out[1] = x[row] * x[0] + x[1] > 1;", 1),
    ("out[0] = n / scale; float y = x[0] / scale; out[1] = y < 1;", 1),
    ("out[0] = n / scale; out[1] = x[0] * x[1] + x[2] > 1;", 2)])
def test_jumps_from_one_value_are_one_warning(project, body, warnings):
    lines = body.replace("; ", ";\n\n\n\n")
    project.write("k.cl", f"kernel void k(global int *out, global const float *x, int n, float scale) {{\n{lines}\n}}")
    found = [each for each in project.kernels("k.cl", "--no-fixes")["k"]["findings"] if each["severity"] != "low"]
    assert len(found) == warnings and sum(1 + len(each["repeats"]) for each in found) == 2


def test_one_option_that_takes_away_several_tests_is_one_warning(project):
    project.write("k.cl", "kernel void a(global float *x) { if (isnan(*x)) *x = 0; }\n"
                          "kernel void b(global float *y) { y[0] = isinf(y[1]) ? 1 : 2; }\n")
    assert project.check("k.cl", "--no-fixes", "-cl-finite-math-only").count("[branch-flip]") == 1


def test_a_race_names_where_two_work_items_meet(project):
    project.write("k.cl", "kernel void k(global int *sum) { sum[get_global_id(0) / 1000000] += 1; }")
    assert "can meet at sum[0]" in project.check("k.cl", "--no-fixes")


ROWS = """kernel void k(global float *y, global const float *x) {{
    int i = get_global_id(1) * 1057 + get_global_id(0);
    {}
}}"""


@pytest.mark.parametrize("size", [[], ["--global-size", "256x256"]])
def test_a_race_along_rows_is_found_whatever_their_length(project, size):
    project.write("k.cl", ROWS.format("if (get_global_id(0) > 0) y[i] = y[i - 1] + x[i];"))
    assert "work-items race on 'y'" in project.check("k.cl", "--no-fixes", *size)


def test_a_long_run_hides_no_race_in_the_later_groups_of_other_runs(project):
    project.write("k.cl", """kernel void k(global float *y, global const float *x, int n) {
        int i = get_global_id(0);
        float most = x[i];
        for (int j = 0; j < n; ++j) most = fmax(most, x[j]);
        y[i % 1000] = most + i;
    }""")
    assert "work-items race on 'y'" in project.check("k.cl", "--global-size", "1024", "--local-size", "16")


@pytest.mark.parametrize("options", ["-DN=0 --global-size 131072", "-DN=0 --global-size 131072 --local-size 4",
                                     "-DN=100 --global-size 1024 --local-size 64"])
def test_the_start_of_a_long_launch_shows_a_race_between_groups(project, options):
    project.write("k.cl", """kernel void k(global float *y, global const float *x) {
        int i = get_global_id(0);
        float most = x[i];
        for (int j = 0; j < N; ++j) most = fmax(most, x[j]);
        y[i % 100] = most + get_local_id(0) + i;
    }""")
    assert "work-items race on 'y'" in project.check("k.cl", "--no-fixes", *options.split())


def test_a_few_large_groups_do_not_excuse_a_race_between_later_ones(project):
    project.write("k.cl", """kernel void k(global float *y, global const float *x) {
        if (get_local_id(0) == 0) y[get_group_id(0) % 16] += x[get_global_id(0)];
    }""")
    output = project.check("k.cl", "--no-fixes", "--global-size", "131072", "--assume", "local-size.x <= 256")
    assert "warning: work-items race on 'y'" in output


@pytest.mark.parametrize(("column", "is_warned"), [("x", False), ("x / 2", True)])
def test_a_costly_kernel_is_tried_with_a_wide_stride_before_its_race_is_a_fault(project, column, is_warned):
    project.write("k.cl", f"""kernel __attribute__((reqd_work_group_size(8, 8, 1)))
    void k(global const float *a, global float *c, int first, int second, int depth, int at, int width) {{
        int x = get_group_id(0) * 8 + get_local_id(0), y = get_group_id(1) * 8 + get_local_id(1);
        float sum = 0;
        for (int j = 0; j < 600; j++) sum += a[first + j] * a[second + x];
        c[at + y * (width / 4) + {column}] += sum;
    }}""")
    assert ("warning: work-items race on 'c'" in project.check("k.cl", "--no-fixes")) == is_warned


@pytest.mark.parametrize(("attribute", "options"), [("", ["--local-size", "65536x65536"]),
                                                    ("", ["--local-size", "2147483648"]),
                                                    ("__attribute__((reqd_work_group_size(65536, 65536, 2)))", [])])
def test_a_group_too_large_for_the_proofs_is_refused(project, attribute, options):
    project.write("k.cl", f"kernel {attribute} void k(global float *y) {{ y[get_global_id(0)] = 1; }}")
    assert "must hold fewer than 2^31 work-items" in project.check("k.cl", *options, status=2)


def test_a_launch_as_wide_as_a_narrow_group_avoids_a_race_between_groups(project):
    project.write("k.cl", """kernel __attribute__((reqd_work_group_size(4, 8, 1)))
    void k(global float *y, global const float *x) {
        size_t column = get_global_id(0), row = get_global_id(1);
        if (get_local_id(0) == 0) y[row] = x[row * 4 + column];
    }""")
    assert "0 warnings" in project.check("k.cl")


def test_a_launch_too_long_for_a_witness_is_named_with_a_way_round(project):
    project.write("k.cl", ROWS.format("y[i] += 0.1f * x[i];"))
    stated = ["k.cl", "--range", "x=[-1,1]", "--range", "y=[-1,1]", "--tolerance", "0"]
    assert "by --assume 'global-size.x <= 1024' --assume 'global-size.y <= 8192'" in project.check(
        *stated, "--global-size", "1024x8192")
    limits = ["--assume", "global-size.x <= 1024", "--assume", "global-size.y <= 8192"]
    assert project.kernels(*stated, *limits)["k"]["results"] == "differ"


def test_a_barrier_that_the_stated_sizes_split_asks_for_no_sizes(project):
    project.write("k.cl", """kernel void k(global float *a) {
        local float tile[16];
        size_t i = get_global_id(0), own = get_local_id(0);
        if (i < 30) { tile[own] = a[i]; barrier(CLK_LOCAL_MEM_FENCE); a[i] = tile[own ^ 1]; }
    }""")
    text = project.check("k.cl", "--local-size", "16", "--global-size", "32")
    assert "move the barrier out of its condition" in text and "state the sizes" not in text


def test_a_struct_that_every_work_item_copies_is_named_once(project):
    project.write("k.cl", """typedef struct { float gain; } Settings;
        kernel void k(global float *out, global const float *in, Settings p)
        { Settings *own = &p; out[0] += own->gain * in[get_global_id(0)]; }""")
    assert project.check("k.cl").count("p.gain =") == 1


def test_comments_at_twins_do_not_silence_a_third_place(project):
    project.write("k.cl", """kernel void k(global const float *x, global int *out, global float *z, float s) {
        float u = x[0] / s;
        float v = x[1] / s;
        out[0] = (int)u; // NOLINT(index-flip)
        out[1] = (int)v; // NOLINT(index-flip)
        z[(int)ceil(u)] = 1.0f;
    }""")
    project.check("k.cl", "--no-fixes", "--fail-on", "medium", status=1)


def test_copies_with_other_numbers_or_precision_share_a_warning(project):
    body = "kernel void {0}(global {1} *x, global int *n) {{\n{1} base = 1; *n = (int)(exp(x[0]) * {2} + base);\n}}\n"
    project.write("k.cl", body.format("single", "float", 8) + body.format("twice", "double", 16)
                  + body.format("third", "float", 2))
    assert "found in single, twice, third" in project.check("k.cl", "--no-fixes", "--range", "x=[0,1]")


def test_copies_of_an_expression_share_a_warning_whatever_their_lines_hold(project):
    body = "kernel void {0}(global int *{0}_rows, int left{1}, int wide, int narrow) {{\n"
    body += "*{0}_rows = (int)((float)left{1} / (float)wide * (float)narrow);\n}}\n"
    project.write("k.cl", body.format("one", "") + body.format("other", 2))
    assert "found in one, other" in project.check("k.cl", "--no-fixes")


def test_like_calls_on_neighbouring_lines_share_a_warning_across_kernels(project):
    project.write("k.cl", """float angle(float a, float b, bool first) {
        if (first) return acos(a / b * b / a);
        return 2 * acos(b / a * a / b);
    }
    kernel void one(global float *x) { x[0] = angle(x[1], x[2], true); }
    kernel void other(global float *x) { x[0] = angle(x[1], x[2], false); }""")
    assert "found in one, other" in project.check("k.cl", "--no-fixes")
    project.write("k.cl", "kernel void one(global float *x, float h, float l) { *x = sqrt(h * h - l * l); }\n"
                  "kernel void other(global float *y, float p, float q) { *y = sqrt(p * p - q * q); }\n")
    assert project.check("k.cl", "--no-fixes").count(": warning: ") == 2


def test_the_races_of_a_kernel_are_one_warning_but_each_a_finding(project):
    project.write("k.cl", """kernel void k(global int *rows, global float *sums, global const float *x) {
        rows[0] -= 1;
        float own = x[get_global_id(0)];
        if (own < 0) return;
        own *= 2;
        sums[0] += own;
    }""")
    text = project.check("k.cl")
    assert text.count("warning: ") == 1 and "here too, work-items race on 'sums'" in text
    assert [each["severity"] for each in project.kernels("k.cl")["k"]["findings"]].count("high") == 2


@pytest.mark.parametrize("size", ["16x16", "64x64", "480x270"])
@pytest.mark.parametrize(("width", "column"), [("w", "x"), ("w / 4", "x"), ("w / 4", "x - 1")])
def test_a_size_that_leaves_one_row_excuses_no_race_between_rows(project, size, width, column):
    project.write("k.cl", f"""kernel void k(global float4 *a, int w, int h) {{
        int x = get_global_id(0), y = get_global_id(1), row = {width};
        if (x < 1 || y < 1 || x >= row - 1 || y >= h - 1) return;
        a[y * row + x] = a[(y - 1) * row + {column}] + a[(y + 1) * row + {column}];
    }}""")
    assert "warning: work-items race on 'a'" in project.check("k.cl", "--no-fixes", "--global-size", size)


def test_two_missing_barriers_are_two_warnings(project):
    project.write("k.cl", """kernel __attribute__((reqd_work_group_size(16, 1, 1)))
    void k(global int *x, global int *y) {
        local int tile[32];
        int me = get_local_id(0), i = get_global_id(0);
        tile[me] = x[i];
        x[i] = tile[me ^ 1];
        int own = 3 * y[i];
        own += me;
        own *= own;
        tile[16 + me] = own;
        y[i] += tile[31 - me];
    }""")
    assert [each["severity"] for each in project.kernels("k.cl")["k"]["findings"]].count("high") == 2
    assert project.check("k.cl").count("warning: ") == 2


def test_three_axes_on_several_lines_each_are_one_finding(project):
    axes = "".join(f"cell[{n}] = (int)(\n(at[{n}] - low[{n}]) / (size[0] * 2));\n" for n in range(3))
    head = "kernel void k(global float *at, global float *low, global float *size, global int *cell) {\n"
    project.write("k.cl", head + axes + "}")
    findings = project.kernels("k.cl", "--no-fixes")["k"]["findings"]
    assert [len(each["repeats"]) for each in findings if each["severity"] != "low"] == [2]


def test_copies_with_other_variables_share_a_warning_within_a_file(project):
    body = "kernel void k{0}(global int *n, float a{0}, float b{0}) {{\n"
    body += "*n = (int)floor(sqrt(a{0}) / (b{0} + 1) * 4);\n}}\n"
    project.write("k.cl", body.format("_x") + body.format("_y"))
    assert "found in k_x, k_y" in project.check("k.cl", "--no-fixes")
    project.write("k.cl", body.format("_x"))
    project.write("other.cl", body.format("_y"))
    assert project.check(".", "--no-fixes").count(": warning: ") == 2


def test_versions_of_a_kernel_share_the_warning_of_a_short_line(project):
    body = "kernel void k(global int *n, float a, float b) {{\n*n = a / b;\n{}}}\n"
    project.write("old.cl", body.format(""))
    project.write("new.cl", body.format("n[1] = 0;\n"))
    text = project.check(".", "--no-fixes")
    assert text.count(": warning: ") == 1 and "old.cl:2:" in text and "new.cl:2:" in text


def test_kernels_of_one_name_keep_their_warnings_if_the_causes_differ(project):
    body = "kernel void k(global int *n, float a, float b) {{\nfloat y = {};\n*n = y;\n}}\n"
    project.write("old.cl", body.format("a / b"))
    project.write("new.cl", body.format("exp(a)"))
    assert project.check(".", "--no-fixes", "--range", "a=[0,4]", "--range", "b=[1,2]").count(": warning: ") == 2


def test_an_implicit_conversion_is_not_quoted_as_a_cast(project):
    project.write("k.cl", "kernel void k(global int *n, float a, float b) { *n = (a-b) / (b+1) * 4; }")
    assert "'(a-b) / (b+1) * 4' is" in project.check("k.cl", "--no-fixes")
    project.write("k.cl", "kernel void k(global int *n, float a, float b) { *n = (unsigned int) (a / b); }")
    assert "'(a / b)' is" in project.check("k.cl", "--no-fixes")


def test_kernels_from_one_macro_share_a_warning(project):
    project.write("k.cl", "#define CUT(name, T) kernel void name(global T *x) { x[0] = (int)(x[1] / x[2]); }\n"
                          "CUT(first, float)\nCUT(second, float)\n")
    text = project.check("k.cl", "--no-fixes")
    assert text.count("[index-flip]") == 1 and "found in first, second" in text


def test_a_harmless_flip_does_not_hide_the_jump_that_comes_with_it(project):
    """Which of the two places gets the warning hangs on the inputs that are drawn."""
    project.write("k.cl", "kernel void k(global const float *x, global float *z, float scale) {\n"
                  "size_t i = get_global_id(0);\nfloat u = x[i] / scale;\nz[i] = (int)u * 1e-6f;\n"
                  "if (u >= 3.0f) z[i] += 100;\n}\n")
    text = project.check("k.cl", "--fail-on", "medium", status=1)
    assert "(high)" in text and "k.cl:5:" in text
