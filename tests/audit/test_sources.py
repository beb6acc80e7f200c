"""Finding files, reading them as people save them, and saying what they lack."""
import json
import os

import pytest

from project import LLVM, CLDRIFT, copy, drift, leg


def findings(kernel):
    return [(each["id"], each["check"], each["severity"], each["line"], each["witness"]["args"])
            for each in kernel["findings"]]


def test_a_folder_is_searched_and_fragments_are_skipped(project):
    project.write("a.cl", copy("a"))
    project.write("deep/er/b.ocl", copy("b"))
    project.write("deep/c.OpenCL", copy("c"))
    project.write(".git/d.cl", copy("d"))
    project.write("host.c", copy("e"))
    project.write("helpers.cl", "// For the kernels.\nREAL twice(REAL x) { return x + x; }\n")
    project.write("lisp.cl", "(defun square (x) (* x x))\n")
    os.symlink("..", project.root / "deep/loop")
    assert list(project.kernels(".", "a.cl")) == ["a", "c", "b"]
    assert "helpers" not in project.check(".") and "2 skipped" in project.out
    assert "helpers.cl:1:1: remark: skipped: this file has no kernel" in project.check(".", "--all")


def test_a_file_that_another_includes_is_a_fragment(project):
    project.write("a.cl", copy())
    project.write("part.cl", "INLINE void clear(global float *x) { *x = 0; }\n")
    project.check(".", status=2)
    project.write("a.cl", '#define INLINE inline\n#include "part.cl"\n' + copy() + copy("old"))
    project.write("vendor/b.cl", "oops")
    project.write("cldrift.toml", 'exclude = "vendor"\n[[override]]\nkernels = "old"\nskip = true')
    text = project.check(".", "--all")
    assert "3 skipped" in text and "cldrift.toml excludes this" in text and "cldrift.toml skips 'old'" in text


@pytest.mark.parametrize("text", ["MY_KERNEL void k(global float *x) { *x = 1; }", '#include "generated.h"\n',
                                  copy().replace("kernel", "kernal"), "/* tidy up\n" + copy(), "DEFINE(add, +)\n",
                                  "GPU_ENTRY(k)(global float *x) { *x = 1; }",
                                  copy().encode("utf-16"), copy().encode("utf-16-le")])
def test_a_file_that_may_hide_kernels_is_no_fragment(project, text):
    project.write("a.cl", copy())
    project.write("b.cl", text)
    assert "1 file with errors" in project.check(".", status=2)


def test_nothing_to_check_never_passes(project):
    assert "nothing to check" in project.check(".", status=2)
    project.write("off.cl", f"#ifdef FAST\n{copy()}#endif\n")
    assert "has none under these build options" in project.check(".", "--fail-on", "high", status=2)


def test_standard_input(project):
    project.write("src/scale.h", "#define SCALE 2\n")
    assert "<stdin>:4:12: warning: NaN" in project.check("-", stdin=leg())
    kernels = project.kernels("-", "--assume-filename", "src/new.cl", stdin='#include "scale.h"\n' + leg())
    assert kernels["leg"]["line"] == 2


def test_raw_strings_keep_their_lines_and_columns(project):
    project.write("plain.cl", "\n\n" + leg())
    project.write("common.opencl", 'R"(\n#define ROOT sqrt\n)"\n')
    project.write("wrapped.opencl",
                  '// Not R"(this)"\nconst char *source = R"CL(\n' + leg().replace("sqrt", "ROOT") + ')CL";\n')
    plain = project.kernels("plain.cl")["leg"]["findings"][0]
    wrapped = project.kernels("wrapped.opencl", "-include", "common.opencl")["leg"]["findings"][0]
    assert [wrapped[key] for key in ("line", "column", "check")] == [plain[key] for key in ("line", "column", "check")]


@pytest.mark.parametrize("name, save", [
    ("crlf.cl", lambda text: text.replace(b"\n", b"\r\n")),
    ("cr.cl", lambda text: text.replace(b"\n", b"\r")),
    ("mark.cl", lambda text: b"\xef\xbb\xbf" + text),
    ("latin1.cl", lambda text: text.replace(b"(square);", b"(square); // caf\xe9")),
    ("tabs.cl", lambda text: text.replace(b"    ", b"\t")),
    ("my kernels/é \"ü\".cl", lambda text: text),
    (os.fsdecode(b"caf\xe9.cl"), lambda text: text)])
def test_files_as_people_save_them(project, name, save):
    project.write("clean/k.cl", leg())
    project.write(f"saved/{name}", save(leg().encode()))
    assert findings(project.kernels("saved")["leg"]) == findings(project.kernels("clean")["leg"])
    for form in "sarif", "json":
        project.check("saved", "--format", form, "-o", form)
        json.loads((project.root / form).read_bytes().decode("utf-8"))
    assert project.run("merge", "json") == project.check("saved")
    project.write(f"saved/{name}", save(leg().replace("l * l;", "l * l; // NOLINT").encode()))
    project.check("saved", "--fail-on", "high")


def test_errors_are_grouped_by_what_is_missing(project):
    for number in range(6):
        project.write(f"k{number}.cl", drift().replace("+ b", "+ BIAS"))
    project.write("typed.cl", "kernel void k(global REAL *x) { *x = blend(*x); }")
    assert "pass -cl-std=CL2.0" in project.check("-", stdin="kernel void k(global atomic_int *n) {}", status=2)
    project.write("demands.cl", "#ifndef TILE\n#  error tell me the tile\n#endif\n" + copy())
    project.write("src/uses.cl", "#include <lib/types.h>\n" + copy())
    project.write("include/lib/types.h", "#include <more.h>\n")
    project.write("other/more.h", "")
    text = project.check(".", status=2)
    assert "the macro 'BIAS' is missing in k0.cl, k1.cl, k2.cl, k3.cl and 2 more; pass -DBIAS=VALUE" in text
    assert "the macro 'TILE' is missing in demands.cl" in text
    assert "the type 'REAL' is missing in typed.cl" in text and "the function 'blend' is missing" in text
    assert "it is in include, so pass -Iinclude" in text and "undeclared identifier" not in text
    assert "undeclared identifier 'BIAS'" in project.check(".", "--all", status=2)

    project.run("init")
    written = project.read("cldrift.toml")
    assert 'options = ["-Iinclude", "-Iother"]' in written and '# options = ["-DBIAS=VALUE"]' in written
    assert "exists already" in project.run("init", status=2)
    project.write("cldrift.toml",
                  written.replace("# options", "options").replace("=VALUE", "=2").replace("=TYPE", "=int"))
    assert len(project.report(".", "-Dblend=abs", "--fail-on", "high")["files"]) == 9
    assert "this has only what cldrift.toml lacks" in project.run("init", "-o", "-")


def test_explain_knows_every_kind_of_word_in_brackets(project):
    assert "is a freedom" in project.run("explain", "division")
    assert "why a verdict is undecided" in project.run("explain", "imprecise")


def test_a_large_audit_is_brief_and_names_its_options(project):
    for number in range(6):
        project.write(f"k{number}.cl", drift(f"drift{number}"))
    project.write("leg.cl", leg())
    project.write("cldrift.toml", '[[override]]\nfiles = "leg.cl"\noptions = "-DA=1"')
    text = project.check(".", "--range", "x=[1,2]", "--tolerance", "0")
    assert text.count("(medium) [result-drift]") >= 6 and "*x = *x * a + b" not in text and "*out = sqrt" in text
    assert "leg.cl checked with -DA=1\n" in text and "; the rest checked with no build options\n" in text


def test_a_large_audit_lists_the_copies_of_a_brief_warning(project):
    for number in range(7):
        project.write(f"k{number}.cl", drift())
    text = project.check(".", "--range", "x=[1,2]", "--tolerance", "0")
    assert text.count(": warning: ") == 1
    assert "is also at k1.cl:3, k2.cl:3, k3.cl:3, k4.cl:3, k5.cl:3, k6.cl:3\n" in text


def test_a_terminal_shows_progress(project):
    project.write("k.cl", leg())
    assert "[0/1 files" in project.execute("script", "-qec", f"TERM=xterm '{CLDRIFT}' check k.cl", "/dev/null")
    assert "[0/1 files" not in project.check("k.cl", "--no-cache")


def doubling(first, step, count):
    return first + "".join(step.format(n=n + 1, m=n) for n in range(count))


@pytest.mark.parametrize("source, reason", [
    (lambda: " " * (17 << 20), "larger than the limit of 16 MiB"),
    (lambda: doubling("#define A0 ;\n", "#define A{n} A{m} A{m}\n", 40) + "A40", "more than 2000000 tokens"),
    (lambda: "kernel void k(global int *x) { *x = *x" + " + 1" * 30000 + "; }", "more than 50000 tokens"),
    (lambda: "kernel void k(global int *x) { *x = " + "(" * 3000 + "1" + ")" * 3000 + "; }",
     "nesting level exceeded maximum of 256" if int(LLVM) < 22 else "nested too deeply"),
    (lambda: "kernel void k(global int *x) { *x = " + "!" * 40000 + "*x; }", "nested too deeply"),
    (lambda: "kernel void k(global int *x) { " + "if (*x) ; else " * 40000 + "; }", "nested too deeply"),
    (lambda: doubling("int f0(int x) { return x; }\n", "int f{n}(int x) {{ return f{m}(f{m}(x)); }}\n", 40)
     + "kernel void k(global int *x) { *x = f40(*x); }", "once its calls are inlined"),
    (lambda: '#include "k.cl"\n', "#include nested too deeply"),
    (lambda: "int b(int); int a(int x) { return b(x); } int b(int x) { return a(x); }\n"
     "kernel void k(global int *x) { *x = a(*x); }", "recursively")])
def test_past_a_limit_a_file_is_refused(project, source, reason):
    project.write("k.cl", source())
    project.write("other.cl", copy())
    text = project.check("k.cl", "other.cl", status=2)
    assert reason in text and "identical" in text and len(text) < 100_000
