"""cldrift.toml and compilation databases."""
import json

import pytest

from project import copy, drift, leg

NEEDS_ALL = '#include "lib.h"\nkernel void k(global REAL *x) { *x = twice(*x) + BIAS; }\n'


def test_paths_are_relative_to_the_nearest_file(project):
    project.write("cldrift.toml", 'version = 1\noptions = "-I include -DBIAS=1"\nprepend = "twice.cl"\n'
                  'exclude = ["vendor", "src/old*"]\n[[override]]\nfiles = ["src/**/k.cl"]\noptions = ["-DREAL=float"]')
    project.write("include/lib.h", "")
    project.write("twice.cl", "#define twice(x) ((x) + (x))\n")
    project.write("src/deep/k.cl", NEEDS_ALL)
    project.write("src/old_k.cl", "kernel broken")
    project.write("src/vendor/cldrift.toml", "broken")
    project.write("src/vendor/k.cl", "kernel broken")
    project.write("own/cldrift.toml", 'options = "-DOWN"')
    project.write("own/k.cl", copy())
    options = {file["path"]: file["build_options"] for file in project.report(".")["files"]}
    assert options["own/k.cl"] == ["-DOWN"]
    assert options["src/deep/k.cl"] == ["-I", "include", "-DBIAS=1", "-include", "twice.cl", "-DREAL=float"]
    assert "-I ../../include" in project.check("k.cl", cwd=project.root / "src/deep")
    project.check(str(project.root / "src"), cwd="/")


def test_variants_are_separate_builds(project):
    project.write("k.cl", drift().replace("float", "REAL"))
    project.write("plain.cl", copy())
    project.write("cldrift.toml", """
[variants.float]
files = "k.cl"
options = "-DREAL=float"
[variants.whole]
files = "k.cl"
options = "-DREAL=uint"
[[override]]
variants = "whole"
require = "identical"
""")
    assert [(file["variant"], file["kernels"][0]["results"]) for file in project.report(".")["files"]] == [
        ("float", "differ"), ("whole", "identical"), ("", "identical")]
    assert "drift (whole)" in project.check(".")


def test_the_more_particular_statement_wins(project):
    project.write("k.cl", drift("plain") + drift("exact_one") + "// cldrift: range a 2\n" + drift("annotated"))
    project.write("cldrift.toml", 'tolerance = "abs:1e-5"\n[ranges]\nx = [1, 2]\na = [0.1, 0.3]\nb = 1\n'
                  '[[override]]\nkernels = "exact_*"\nranges = { a = 4 }')

    def results(*words):
        return [kernel["results"] for kernel in project.kernels("k.cl", *words).values()]
    assert results() == ["within-tolerance", "identical", "identical"]
    assert results("--range", "a=0.3", "--tolerance", "0") == ["differ"] * 3
    dumped = project.check("k.cl", "--dump-config")
    assert 'ranges = ["x=[1,2]", "a=[0.1,0.3]", "b=1"]' in dumped
    project.write("cldrift.toml", dumped)
    assert results() == ["within-tolerance", "identical", "identical"]


def test_sizes_freedoms_and_checks(project):
    project.write("k.cl", leg())
    project.write("cldrift.toml", 'forbid = ["contraction", "division"]')
    assert project.kernels("k.cl")["leg"]["results"] == "identical"
    assert project.kernels("k.cl", "--allow", "contraction")["leg"]["results"] == "differ"
    project.write("cldrift.toml", 'checks = "-nonfinite-*"\nfail-on = "high"\nlocal-size = 1\nglobal-size = 1')
    assert "check-off" in [finding.get("silenced") for finding in project.kernels("k.cl")["leg"]["findings"]]
    project.check("k.cl", "--checks=nonfinite-flip", status=1)
    assert "no multiple" in project.check("k.cl", "--local-size", "2", status=2)


def test_kernels_can_be_skipped(project):
    project.write("k.cl", copy() + drift())
    project.write("cldrift.toml", 'skip = true\n[[override]]\nkernels = "copy"\nskip = false')
    assert list(project.kernels(".")) == ["copy"] and list(project.kernels(".", "--kernel", "drift")) == ["drift"]
    project.write("cldrift.toml", "skip = true")
    assert "nothing to check" in project.check(".", status=2)


@pytest.mark.parametrize("text, message", [
    ("\n\ntolerence = 0", "cldrift.toml:3: unknown key 'tolerence'; did you mean 'tolerance'?"),
    ("[[override]]\nkernel = 'k'", "cldrift.toml:2: unknown key 'kernel'; did you mean 'kernels'?"),
    ("fail_on = 'high'", "did you mean 'fail-on'?"),
    ("fail-on = 'hihg'", "cldrift.toml:1: 'hihg' is not a value of fail-on; did you mean 'high'?"),
    ("version = 2\nnew-key = 1", "has version 2, and this cldrift reads version 1"),
    ("options = [\n'-DA'", "cldrift.toml:2: "),
    ("options = '-Oops'", "'-Oops' is not an option of clBuildProgram"),
    ("checks = '-result-drfit'", "did you mean 'result-drift'?"),
    ("ranges = { x = [2, 1] }", "is empty"),
    ("ranges = { x = [1, 2, 3] }", "cldrift.toml:1: 'x' needs two ends"),
    ("subnormals = 'yes'", "has to be true or false"),
    ("effort = ['quick']", "takes one string"),
    ("exclude = '[a'", "is no glob"),
    ("[override]\nfiles = 'k.cl'", "two pairs of brackets"),
    ("[[override]]\nkernels = 'k'\noptions = '-DA'", "cldrift.toml:3: 'options' holds for whole files"),
    ("[[override]]\nkernels = 'cpy'\nrequire = 'identical'", "cldrift.toml:1: 'cpy' in this section matches no kernel"),
    ("baseline = 'gone.json'", "the baseline gone.json does not exist")])
def test_a_mistake_names_its_line(project, text, message):
    project.write("k.cl", copy())
    project.write("cldrift.toml", text)
    assert message in project.check(".", status=2)


def test_a_name_that_matches_nothing_gets_a_notice(project):
    project.write("k.cl", copy())
    project.write("cldrift.toml", b"\xef\xbb\xbf[[override]]\r\nfiles = 'gone.cl'\r\n[[override]]\r\nranges.y = 1\r\n")
    text = project.check(".")
    assert "cldrift.toml:1:1: remark: this section matches no kernel" in text and "has an argument 'y'" in text
    assert "remark" not in project.check("k.cl")


def test_compilation_databases(project):
    project.write("src/k.cl", NEEDS_ALL)
    project.write("my include/lib.h", "#define twice(x) ((x) + (x))\n")
    command = 'clang -O2 -std=cl2.0 -DREAL=float -D BIAS=1 "-I../my include" -o k.o -c ../src/k.cl'
    database = json.dumps([{"directory": str(project.root / "out"), "file": "../src/k.cl", "command": command}])
    project.write("out/compile_commands.json", database)
    project.check("src", status=2)
    assert "with -cl-std=CL2.0 -DREAL=float -D BIAS=1 -Imy include\n" in project.check("src", "-p", "out")
    assert "holds neither" in project.check("src", "-p", "src", status=2)
    project.write("compile_flags.txt", "-xcl\r\n-DREAL=int\r\n-DBIAS=2\r\n-I\r\nmy include\r\n-cl-mad-enable\r\n")
    project.write("cldrift.toml", 'drop-options = "-cl-mad-enable"')
    assert "with -DREAL=int -DBIAS=2 -I my include\n" in project.check("src")
    project.write("compile_commands.json", database[:-9])
    assert "is no compilation database" in project.check("src", status=2)
