"""What a user states is read rightly or refused, and never misread."""
import gzip
import json
import struct

import pytest

from project import copy, drift, leg

TIGHT = "tolerance abs:1e-12"


@pytest.mark.parametrize("comment", [
    f"// CLDRIFT: {TIGHT}", f"// cldrift : {TIGHT}", f"// cldrift {TIGHT}", f"///< cldrift: {TIGHT}",
    f"//!cldrift:{TIGHT}", f"/**< Cldrift: {TIGHT} */", f"/*\r * Prose.\r * cldrift: {TIGHT}\r */",
    f"// cldirft: {TIGHT}", f"//\u00a0cldrift:\u00a0{TIGHT}", f"// @cldrift {TIGHT}",
    f"// [cldrift] {TIGHT}", f"// cldrift - {TIGHT}", f"// cldrift: range a [1, 2] // cldrift: {TIGHT}"])
def test_an_annotation_holds_however_it_is_typed(project, comment):
    project.write("k.cl", f"{comment}\n{drift()}")
    assert "beyond the tolerance" in project.check("k.cl", "--fail-on", "medium", status=1)


@pytest.mark.parametrize("comment", [
    "//", "////", "/**/", "//// cldrift: range x 0", "// cldrift finds nothing here.",
    "// cldrift assumes that all is well.", "// // cldrift: range x [0, 0]",
    "/*\n// cldrift: range x [0, 0]\nkernel void old(global float *x) { }\n*/", "// /* cldrift: range x 0 */",
    "// Write '// cldrift: range x 0' to state that.", "// Checked by cldrift: all is well.",
    "// cldrift range analysis says this is fine"])
def test_other_comments_state_nothing(project, comment):
    project.write("k.cl", f"{comment}\n{drift()}")
    assert project.kernels("k.cl")["drift"]["ranges"] == []


@pytest.mark.parametrize("comment, message", [
    ("// cldrift: range x 0\n// kernel void old(global float *x) { }", "stands with 'old'"),
    ("// cldrift: range x 0\n#if 0\n__kernel\nvoid old(global float *x) { }\n#endif", "stands with 'old'"),
    ("/* cldrift: range x 0\nkernel void old(global float *x) { } */", "stands with 'old'"),
    ("// cldrift: range x 0\n/* old: __attribute__((x)) KERNEL void old\n(int n) { } */", "stands with 'old'"),
    ("// The pixels. cldrift: range x 0", "has to start its line"),
    ("// cldrift tolerence abs:1e-12", "is not an annotation")])
def test_an_annotation_in_doubt_is_refused(project, comment, message):
    project.write("k.cl", f"{comment}\n{drift()}")
    assert message in project.check("k.cl", status=2)


def test_the_ranges_in_force_are_shown(project):
    project.write("k.cl", "// cldrift: range x[0,2]\n// cldrift: range x[1] 1\n// cldrift: range a [-M_PI, M_PI_F]\n"
                  "// cldrift: assume b < FLT_MAX\n// cldrift: assume FLT_MIN <= b\n" + drift())
    shown = "x [0, 2], x[1] [1, 1], a [-3.1415927, 3.1415927], b [1.1754944e-38, 3.4028233e+38]"
    assert f"the ranges in force for 'drift' are {shown}" in project.check("k.cl", "--all")
    assert "x [0.5, 1]" in project.check("k.cl", "--all", "--range", "x[0.5,1]")


def npy(description, data, count):
    header = f"{{'descr': {description}, 'fortran_order': False, 'shape': ({count},), }}\n".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data


FLOATS = struct.pack("<4f", 1, 2, 3, 4)


@pytest.mark.parametrize("name, data, message", [
    ("x.csv", b"0.1\n0.3\n", "numpy.loadtxt"), ("x.TXT", "1\n2\n".encode("utf-16-le"), "numpy.loadtxt"),
    ("x.dat", "\ufeffT in °C\n1,2".encode(), "is text"), ("x.dat", "1 2 3".encode("utf-16"), "is text"),
    ("x.dat", b"1.0 2.00", "numpy.loadtxt"), ("x.npy.gz", gzip.compress(FLOATS), "is compressed"),
    ("x.bin", gzip.compress(FLOATS), "is compressed"), ("x.h5", b"\x89HDF\r\n\x1a\n", "container"),
    ("x.npy", npy("[('id', '<i4'), ('value', '<f4')]", FLOATS, 2), "structured type")])
def test_data_in_another_format_is_refused(project, name, data, message):
    project.write("k.cl", copy())
    project.write(name, data)
    assert message in project.check("k.cl", "--input", f"x={name}", "--global-size", "1", status=2)


@pytest.mark.parametrize("description, status", [
    ("[('id', '<i4'), ('value', '<f4')]", 0), ("[('value', '<f4'), ('id', '<i4')]", 2),
    ("[('id', '>i4'), ('value', '>f4')]", 2), ("[('value', '<f8')]", 2)])
def test_a_structured_array_has_to_match_its_struct(project, description, status):
    project.write("k.cl", "typedef struct { int id; float value; } Item;\n"
                  "kernel void k(global Item *x) { x[0].value = x[1].value; }")
    project.write("x.npy", npy(description, FLOATS, 2))
    project.check("k.cl", "--input", "x=x.npy", "--global-size", "1", status=status)


@pytest.mark.parametrize("flags, options", [
    ("-ffast-math", ["-cl-fast-relaxed-math"]), ("-Ofast", ["-cl-fast-relaxed-math"]),
    ("-ffast-math -fno-fast-math -O2 -Wall", []), ("-ffp-contract=fast", ["-cl-mad-enable"]),
    ("-Xclang -ffinite-math-only -Wp,-DN=2", ["-DN=2", "-cl-finite-math-only"]),
    ("--config=more.rsp", ["-D", "N=1", "-cl-unsafe-math-optimizations"]),
    ("'-ffast-math -DX=1' -fdenormal-fp-math-f32=ieee,preserve-sign",
     ["-DX=1", "-cl-fast-relaxed-math", "-cl-denorms-are-zero"]),
    ("@more.rsp", ["-D", "N=1", "-cl-unsafe-math-optimizations"])])
def test_a_compilation_database_keeps_what_bears_on_arithmetic(project, flags, options):
    project.write("k.cl", copy())
    project.write("build/more.rsp", "-D N=1\n-fassociative-math")
    project.write("build/compile_commands.json", json.dumps(
        [{"directory": str(project.root / "build"), "file": "../k.cl", "command": f"clang {flags} -c ../k.cl"}]))
    assert project.report("k.cl")["files"][0]["build_options"] == options


def test_a_missing_response_file_is_an_error(project):
    project.write("k.cl", copy())
    project.write("compile_flags.txt", "@gone.rsp\n")
    assert "gone.rsp" in project.check("k.cl", status=2)


def test_a_solver_that_is_needed_has_to_run(project):
    project.write("k.cl", drift())
    project.write("copy.cl", copy())
    project.script("z3", "exit 127")
    assert "z3 is needed, but does not run" in project.check("k.cl", "--engine", "smt", status=2)
    project.environment["PATH"] = str(project.temporary)
    assert "z3 is needed, but is not on PATH" in project.check("k.cl", "--engine", "smt", status=2)
    project.check("copy.cl", "--effort", "quick")


def test_control_characters_are_escaped(project):
    project.write("a\x1b[2J\nb.cl", leg().replace("*out =", "/* \x1b[8m\u202e */ *out ="))
    project.write("broken\x07\n.cl", "kernel void k() { oops; }")
    for command in ["check", ".", "--all"], ["fix", "."]:
        text = project.run(*command, status=2)
        notes = text.partition("\n--- ")[0] + project.err  # a patch is exact
        assert "a<U+001B>[2J<U+000A>b.cl:4" in notes and "broken<U+0007><U+000A>.cl" in notes
        assert not set(notes) & set("\x1b\x07\u202e")


def test_sarif_paths_have_no_dots(project):
    project.write("include/root.h", "float root(float h, float l) { return sqrt(h * h - l * l); }")
    project.write("src/k.cl", '#include "../include/root.h"\nkernel void k(global float *x) { *x = root(x[1], x[2]); }')
    assert '"uri": "include/root.h"' in project.check("src", "--format", "sarif")
    log = project.check(".", "--format", "sarif", cwd=project.root / "src")
    assert f'"uri": "file://{project.root}/include/root.h"' in log and "../" not in log


def test_a_percent_sign_in_a_folder_is_only_a_letter(project):
    project.write("feature%2Fx/k.cl", leg())
    project.environment["TMPDIR"] = str(project.write("tmp%d/kept", "").parent)
    project.check("feature%2Fx", "--cache-dir", "100%", "-o", "feature%2Fx/report.txt")
    assert "[nonfinite-flip]" in project.read("feature%2Fx/report.txt") and any((project.root / "100%").iterdir())
    project.run("fix", "--apply", "feature%2Fx")
    assert "FP_CONTRACT OFF" in project.read("feature%2Fx/k.cl")
    assert [path.name for path in (project.root / "tmp%d").iterdir()] == ["kept"]
