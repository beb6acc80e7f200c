"""A fix changes what no build or kernel computes, and is written whole or not at all."""
import os
import re
import signal
import subprocess

import pytest

from project import CLDRIFT, copy, leg

PRAGMA = "#pragma OPENCL FP_CONTRACT OFF\n"
HEAD = "kernel void k(global T *x, global float *f, global int *n, int i) {\n"


def pinned(project, statement, before):
    project.write("k.cl", f"{before}\n{HEAD}{statement}\n}}\n")
    project.run("fix", "--apply", "--until", "identical", "--include-math", ".")
    text = project.read("k.cl").replace(PRAGMA, "").replace('#include "cldrift_math.h"\n\n', "")
    assert text.startswith(before)
    return text.partition(HEAD)[2].removesuffix("\n}\n")


def default(name, value):
    return f"#ifndef {name}\n#define {name} {value}\n#endif\n"


FLOAT = default("T", "float")


@pytest.mark.parametrize("before, statement", [
    (default("T", "int") + "typedef struct { T v; } S;", "S s = {f[0] * f[1]}; *x = s.v;"),
    (FLOAT + "typedef struct { T v; } S;", "*x = ((S){f[0] * 0.1}).v;"),
    (FLOAT, "\n#ifdef WIDE\ndouble r =\n#else\nfloat r =\n#endif\nf[1] * 0.1; *f = r;"),
    (FLOAT, "*x = radians(x[1]) * 0.1;"),
    (FLOAT, "*x = max(x[1], x[2]);"),
    (FLOAT + default("INDEX", "int"), "*n = (INDEX)f[0];"),
    (FLOAT, "*n = f[0] * 7.9999999 > 1;"),
    (FLOAT, "*f = (f[1] + 1e10) - 1e10;"),
    (FLOAT, "*n = convert_int_sat(*n / 86400.0);"),
    (FLOAT, "*f = 1.0 - (uint)*n * 0.5 / 2147483648.0;"),
    (FLOAT + "#define INV(x) (1.0f / x)\nfloat unused(float a) { return INV(a + 1); }", "*f = INV(f[1]);"),
    (FLOAT + "#define INV(x) (1.0f / (x))\n#define THIRD INV(3)\n#ifdef MORE\nconstant float t = THIRD;\n#endif",
     "*f = INV(f[1]);"),
    (FLOAT, "*f = f[1] /\n#ifdef SLOW\n0.1f\n#else\n0.3f\n#endif\n;")])
def test_what_another_build_may_have_otherwise_is_left(project, before, statement):
    assert pinned(project, statement, before) == statement


@pytest.mark.parametrize("before, statement", [
    (default("T", "float2"), "*f = dot(x[0], x[1]) + length(x[2]);"),
    (FLOAT + default("GAMMA", "2.0f"), "*f = pow(f[1], GAMMA);"),
    (FLOAT + "#define NEXT(p) (*p)", "*f = pow(NEXT(f), 2.0f);"),
    (FLOAT, "*f = mix(f[1], f[2],\n#ifdef SLOW\n0.1f\n#else\n0.3f\n#endif\n);")])
def test_a_call_of_the_library_keeps_every_operand(project, before, statement):
    assert pinned(project, statement, before) == re.sub("dot|length|pow|mix", r"cldrift_\g<0>", statement)


@pytest.mark.parametrize("before, statement, after", [
    (FLOAT, "*x = mad(x[1], x[2], x[3]) + rsqrt(x[4]);", "*x = (x[1] * x[2] + x[3]) + cldrift_rsqrt(x[4]);"),
    (FLOAT + default("GAIN", "2.0f"), "*f = mad(GAIN, f[1], f[2]);", "*f = (GAIN) * f[1] + f[2];"),
    (FLOAT + "#define LIMIT 0.1", "*f = f[1] * LIMIT;", "*f = f[1] * (float)(LIMIT);"),
    (FLOAT, "*x = x[1] / 3.0f;", "*x = CLDRIFT_DIVIDE(x[1], 3.0f);"),
    (FLOAT, "*f = f[1] /* old */ / // new\n f[3] /* end */;",
     "*f = cldrift_divide(f[1], /* old */ // new\n f[3]) /* end */;")])
def test_edits_keep_names_and_comments(project, before, statement, after):
    assert pinned(project, statement, before) == after


SHARED = "float third(float a, float shift) { return (a * 0.3 + shift) - shift; }\n"
NEAR = "kernel void near(global float *x, global int *n) { *n = third(*x, 0) > 0.3f; }\n"
FAR = "kernel void far(global float *x) { *x = third(*x, SHIFT); }\n"


@pytest.mark.parametrize("files, is_edited", [
    ({"a.cl": NEAR}, True),
    ({"a.cl": NEAR + FAR.replace("SHIFT", "1e6f")}, False),
    ({"a.cl": NEAR, "b.cl": FAR.replace("SHIFT", "1e6f")}, False),
    ({"a.cl": NEAR + FAR,
      "cldrift.toml": '[variants.a]\noptions = "-DSHIFT=0"\n[variants.b]\noptions = "-DSHIFT=1e6f"'},
     False)])
def test_an_edit_is_held_against_all_that_share_its_text(project, files, is_edited):
    project.write("third.h", SHARED)
    for name, text in files.items():
        project.write(name, '#include "third.h"\n' * name.endswith(".cl") + text)
    assert ("'f' suffix" in project.check(".", "--kernel", "near", "--all")) <= is_edited
    project.run("fix", "--apply", "--until", "identical", "--kernel", "near", ".")
    assert ("0.3f" in project.read("third.h")) == is_edited


def test_a_pragma_is_no_fix_where_a_function_reaches_too(project):
    project.write("k.cl", "kernel void k(global float2 *p, float a, global float *out) {\n"
                  "    float along = cos(a) * p->x + sin(a) * p->y;\n"
                  "    *out = sqrt(p->x * p->x + p->y * p->y - along * along);\n}\n")
    assert "clamp the argument of 'sqrt' (proved)" in project.run("fix", "--apply", "k.cl")
    project.check("k.cl", "--range", "a=0.7853982", "--range", "p=[-1,1]", "--checks=-result-drift", "--fail-on", "low")


def test_an_option_is_not_dropped_where_that_takes_another_arm(project):
    project.write("k.cl", "kernel void k(global float *x) {\n#ifdef __FAST_RELAXED_MATH__\n"
                  "*x = ((x[1] + 1e8f) - 1e8f) > 0.5f;\n#else\n*x = 42;\n#endif\n}\n")
    assert "nothing to change" in project.run("fix", "k.cl", "-cl-fast-relaxed-math")


GUARD = "kernel void k(global float *x, int a) { if (isnan(x[0])) x[1] = a; }\n"


def test_new_settings_do_not_hide_those_of_a_link(project):
    project.write("real/cldrift.toml", 'fail-on = "high"')
    project.write("own/k.cl", GUARD)
    os.symlink(project.write("real/leg.cl", leg()), project.root / "own/leg.cl")
    assert "away from its own settings" in project.run("fix", "--apply", "own/k.cl", "-cl-fast-relaxed-math", status=2)


@pytest.mark.parametrize("trips, effort", [(10000, "quick"), (100000, "normal")])
def test_a_clamp_is_not_written_into_a_kernel_that_is_too_slow_to_compare(project, trips, effort):
    project.write("k.cl", f"""float root(float d) {{ return sqrt(d); }}
        kernel void k(global float2 *p, float a, global float *out) {{
            float along = cos(a) * p->x + sin(a) * p->y;
            *out = root(p->x * p->x + p->y * p->y - along * along);
        }}
        kernel void hits(global const float *disc, global uint *hash, global int *hit) {{
            uint h = hash[0];
            for (int j = 0; j < {trips}; ++j) h = h * 1664525u + j;
            hash[1] = h;
            *hit = !isnan(root(*disc));
        }}""")
    assert "clamp the argument" not in project.run("fix", "k.cl", "--effort", effort)


def test_a_clamp_does_not_turn_misses_into_hits(project):
    project.write("k.cl", "kernel void k(global float *x) { *x = sqrt(tgamma(x[1]) - x[2] * x[2]); }\n")
    assert "nothing to change" in project.run("fix", "--all", "k.cl")


@pytest.mark.parametrize("overrides", ["[]", '[{ kernels = ["k"], ranges = { a = [1, 99] } }]',
                                       '[ # é\r\n  { files = "é", skip = true }, # one\r\n]'])
def test_the_settings_open_after_an_option_is_added(project, overrides):
    project.write("k.cl", GUARD)
    project.write("cldrift.toml", f'\ufeffoptions = "-cl-fast-relaxed-math"\noverride = {overrides}\n')
    project.run("fix", "--apply", ".")
    assert project.report(".")["files"][0]["build_options"] == ["-cl-unsafe-math-optimizations"]


def test_hard_links_are_not_broken(project):
    project.write("a.cl", leg())
    os.link(project.write("b.cl", leg()), project.root / "copy.txt")
    text = project.run("fix", "--apply", ".", status=2)
    assert "b.cl has other hard links" in text and "no file was changed" in text and project.read("a.cl") == leg()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_the_owner_is_kept(project):
    os.chown(project.write("k.cl", leg()), 1234, 4321)
    assert "wrote 1 file" in project.run("fix", "--apply", ".")
    status = (project.root / "k.cl").stat()
    assert (status.st_uid, status.st_gid) == (1234, 4321)


def test_nothing_is_written_if_the_patch_cannot_be_printed(project):
    project.write("k.cl", leg())
    with open("/dev/full", "w") as full:
        assert "no file was changed" in project.run("fix", "--apply", ".", stdout=full, status=2)
    project.script("diff", "exit 2")
    assert "no file was changed" in project.run("fix", "--apply", ".", status=2)
    assert project.read("k.cl") == leg()


def test_an_interrupt_leaves_all_or_nothing(project):
    for number in range(40):
        project.write(f"k{number}.cl", leg())
    run = project.start(CLDRIFT, "fix", "--apply", ".", "--effort", "quick", stderr=subprocess.STDOUT)
    run.stdout.read(1)  # the patch is out, so the first file is about to be written
    run.send_signal(signal.SIGINT)
    text = run.stdout.read()
    edited = sum(project.read(f"k{number}.cl") != leg() for number in range(40))
    assert (edited, True) in [(0, "no file was changed" in text), (40, "wrote 40 files" in text)]
    assert len(list(project.root.iterdir())) == 40


def test_other_kernels_of_the_file_do_not_disturb_a_fix(project):
    project.write("k.cl", "// cldrift: range x [0, 1]\n" + copy() + "kernel void setter(global int *n) {\n"
                  "#define ROOT sqrt\n}\n" + leg().replace("sqrt", "ROOT") + leg("second"))
    assert "2 warnings before, 0 after" in project.run("fix", "--apply", ".")
    assert project.read("k.cl").count(PRAGMA) == 2 and copy() in project.read("k.cl")
