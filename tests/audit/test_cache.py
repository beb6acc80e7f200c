"""A report is the same whatever the cache holds, however many workers there are, and however it is sharded."""
import json
import re
import shutil

import pytest

from project import CLDRIFT, SOURCE, copy, drift, leg

HELPER = "float root(float h, float l)\n{\n    return sqrt(h * h - l * l);\n}\n"
CALLER = "kernel void caller(global float *x)\n{\n    *x = root(x[1], x[2]);\n}\n"


def rechecked(project, *words):
    """How many kernels a run checks anew. Its report has to be that of a run without the cache."""
    project.check("--format", "json", "--no-cache", *words)
    expected = project.out
    project.check("--format", "json", "--statistics", *words)
    assert project.out == expected
    kernels, cached = re.search(r"kernels: (\d+), from the cache: (\d+)", project.err).groups()
    return int(kernels) - int(cached)


def test_an_edit_costs_the_kernels_that_it_touches(project):
    text = "#define GAIN 2\n" + drift().replace("+ b", "+ b * GAIN") + HELPER + CALLER + leg()
    edits = [("", "", 3), ("", "", 0), ("#define", "// A comment\n\n#define", 0), ("* GAIN;", "* GAIN;\n\n", 1),
             ("GAIN 2", "GAIN 3", 1), ("return", "\nreturn", 1), ("float root", copy() + "float root", 1),
             ("kernel void leg", "// cldrift: range l 0\nkernel void leg", 1),
             ("#define", "#pragma OPENCL FP_CONTRACT OFF\n#define", 4), ("CONTRACT OFF", "CONTRACT ON", 4)]
    for old, new, cost in edits:
        text = text.replace(old, new, 1)
        project.write("k.cl", text)
        assert rechecked(project, "k.cl") == cost, new


def test_a_fix_is_checked_again_only_if_what_it_rests_on_changes(project):
    helper = "int cell(float x, float width)\n{\n    return x / width;\n}\n"
    binned = "kernel void NAME(global int *n, ushort a, ushort b)\n{\n    *n = cell(a, b + 1);\n}\n"
    text = "// Bins.\n\n" + copy() + helper + binned.replace("NAME", "first") + drift()
    edits = [("", "", 3), ("+ b", "\n+ b", 1), ("{", "{\n\n", 1), ("// Bins.", "// Bins,\n// and more.", 1),
             ("b + 1);\n}\n", "b + 1);\n}\n" + binned.replace("NAME", "second"), 2), ("b + 1", "b + 2", 2)]
    for old, new, cost in edits:
        text = text.replace(old, new, 1)
        project.write("k.cl", text)
        assert rechecked(project, "k.cl") == cost, new
        assert "cldrift_divide" in project.out
    for old, new in ("x[1];\n", "x[1];\r\n"), ("x[1];", "x[1];\n#define cldrift_divide(a, b) 0"):
        assert old in copy()
        project.write("k.cl", text.replace(old, new, 1).encode())
        assert rechecked(project, "k.cl") == 3


def test_a_fix_in_a_header_is_checked_again_when_a_second_file_reads_that(project):
    project.write("ratio.h", "#define RATIO(a, b) ((a) / (b))\n")
    project.write("first.cl", '#include "ratio.h"\n'
                  "kernel void first(global int *n, ushort a, ushort b) { *n = RATIO((float)a, b + 1.f); }\n")
    assert [rechecked(project, ".") for _ in range(2)] == [1, 0] and "CLDRIFT_DIVIDE" in project.out
    project.write("second.cl", f'#include "ratio.h"\n#if RATIO(8, 2) > 1\n{copy()}\n#endif\n')
    assert rechecked(project, ".") == 2 and "CLDRIFT_DIVIDE" not in project.out


def test_a_repair_that_was_left_to_fix_is_tried_when_its_helper_has_fewer_users(project):
    helper = "int cell(float x, float width) { return x / width; }\n"
    kernels = [f"kernel void k{i}(global int *n, ushort a, ushort b) {{ *n = cell(a, b + {i}); }}\n" for i in (1, 2, 3)]
    for count, is_mended in (3, False), (1, True):
        project.write("k.cl", helper + "".join(kernels[:count]))
        assert rechecked(project, ".", "--effort", "quick") == count
        assert ("cldrift_divide" in project.out) == is_mended


def test_a_fix_in_a_shared_header_stays_cached_until_a_unit_changes(project):
    project.write("cell.h", "int cell(float x, float width) { return x / width; }\n")
    for name in "first", "second":
        project.write(f"{name}.cl", f'#include "cell.h"\nkernel void {name}(global int *n, ushort a, ushort b)\n'
                      "{ *n = cell(a, b + 1); }\n")
    project.write("own.h", "\n")
    project.write("third.cl", '#include "own.h"\n' + copy())
    assert [rechecked(project, ".") for _ in range(2)] == [3, 0] and "cldrift_divide" in project.out
    project.write("own.h", '#include "cell.h"\n')
    assert rechecked(project, ".") == 2


def test_cached_reports_move_with_their_lines(project):
    shutil.copytree(SOURCE / "examples", project.root / "examples")
    for case in sorted((SOURCE / "tests/cases").rglob("*.cl"))[::4]:
        project.write(f"{case.parent.name}/{case.name}", case.read_bytes())
    for file in json.loads(project.start(CLDRIFT, "check", ".", "--effort", "quick", "--format", "json")
                           .communicate()[0])["files"]:
        if file["errors"]:  # it needs build options
            (project.root / file["path"]).unlink()
    count = len(project.kernels(".", "--effort", "quick"))
    for path in project.root.rglob("*.cl"):
        path.write_text("\n" * 100 + path.read_text())
    assert rechecked(project, ".", "--effort", "quick") < count / 4


def test_all_that_can_change_a_result_is_in_the_key(project):
    project.write("k.cl", '#include "root.h"\n' + CALLER)
    project.write("far/root.h", HELPER)
    assert rechecked(project, "k.cl", "-Ifar") == 1
    for words in (["-cl-fast-relaxed-math"], ["--range", "x=1"], ["--effort", "quick"], ["--forbid", "contraction"],
                  ["--tolerance", "ulp:9"], ["--subnormals"], ["--solver", "z3"], ["--local-size", "1"],
                  ["--engine", "bounds"]):
        assert rechecked(project, "k.cl", "-Ifar", *words) == 1, words
    assert rechecked(project, "k.cl", "-Ifar", "--checks=-loop-count", "--all", "--engine", "auto") == 0
    for name, text in [("far/root.h", HELPER.replace(" - ", " + ")), ("root.h", HELPER),
                       ("cldrift.toml", "ranges.x = 1"), ("cldrift.toml", "ranges.x = 2")]:
        project.write(name, text)
        assert rechecked(project, "k.cl", "-Ifar") == 1, name
    project.script("z3", "echo unknown")
    assert rechecked(project, "k.cl", "-Ifar") == 1


@pytest.mark.parametrize("condition, words", [("T == 4", ["--vary", "T=2,4"]),
                                              ("defined __FAST_RELAXED_MATH__", ["--what-if"])])
@pytest.mark.parametrize("file", ["k.cl", "arm.h"])
def test_an_entry_covers_every_build_that_it_holds(project, condition, words, file):
    project.write("arm.h", "#define TERMS (x[1] + x[2]) + x[3]\n")
    project.write("k.cl", f'#if {condition}\n#include "arm.h"\n#define SUM x[4] + (TERMS)\n#else\n'
                  "#define SUM x[4] + ((x[1] + x[2]) + x[3])\n#endif\n" + copy().replace("x[1]", "SUM"))
    assert [rechecked(project, "k.cl", *words) for _ in range(2)] == [1, 0]
    text = project.read(file).replace("(TERMS)", "TERMS")
    project.write(file, text.replace("TERMS (x[1] + x[2])", "TERMS exp(x[1])"))
    assert rechecked(project, "k.cl", *words) == 1


@pytest.mark.parametrize("pragma, values", [("clang fp contract(MODE)", ["off", "fast"]), ("pack(MODE)", ["1", "4"]),
                                            ("clang fp \\\n reassociate(MODE)", ["off", "on"])])
def test_a_macro_in_a_pragma_is_in_the_key(project, pragma, values):
    for value in values:
        project.write("k.cl", f"#define MODE {value}\n#pragma {pragma}\n" + drift())
        assert rechecked(project, "k.cl") == 1


@pytest.mark.parametrize("damage", [lambda own, other: b"", lambda own, other: own[:len(own) // 2],
                                    lambda own, other: own.replace(b'"high"', b'"low" '), lambda own, other: other])
def test_a_damaged_cache_is_ignored_and_mended(project, damage):
    project.write("k.cl", leg() + copy())
    expected = project.check("k.cl", "--fail-on", "high", status=1)
    entries = {path: path.read_bytes() for path in project.cache.glob("llvmcache-*")}
    for (path, own), other in zip(entries.items(), [*entries.values()][1:] + [*entries.values()]):
        path.write_bytes(damage(own, other))
    project.check("k.cl", "--fail-on", "high", status=1)
    assert project.out == expected and "damaged entries of the cache" in project.err
    assert project.check("k.cl", "--fail-on", "high", status=1) == expected


def fill(project):
    project.write("many.cl", "".join(leg(f"leg{number}") + drift(f"drift{number}") for number in range(4)))
    project.write("broken.cl", drift().replace("+ b", "+ BIAS"))
    project.write("fragment.cl", HELPER)
    for number in range(4):
        project.write(f"src/k{number}.cl", '#include "../fragment.cl"\n' + CALLER)
    project.write("cldrift.toml", 'effort = "quick"\nfail-on = "high"\n[[override]]\nfiles = "gone.cl"\n'
                  '[[override]]\nfiles = "broken.cl"\noptions = "-DBIAS=1"')


def test_workers_and_concurrent_runs_change_nothing(project):
    fill(project)
    project.check(".", "--format", "json", "--no-cache", "-j", "1", status=1)
    runs = [project.start(CLDRIFT, "check", ".", "--format", "json", "-j", jobs) for jobs in ("2", "3", "16")]
    assert [run.communicate() for run in runs] == [(project.out, project.err)] * 3
    assert not list(project.cache.glob("*.part"))


def shards(project, count, *words):
    names = [f"../{index}-of-{count}.json" for index in range(1, count + 1)]
    for index, name in enumerate(names, 1):
        project.start(CLDRIFT, "check", ".", "--shard", f"{index}/{count}", "--format", "json", "-o", name,
                      *words).communicate()
    return names


@pytest.mark.parametrize("count", [3, 9])
def test_merged_shards_are_the_whole_run(project, count):
    fill(project)
    names = shards(project, count)
    for form in "json", "sarif", "text":
        whole = project.check(".", "--format", form, status=1)
        assert project.run("merge", *reversed(names), "--format", form, status=1) == whole
    project.run("merge", *names, "--write-baseline", "base.json")
    project.check(".", "--baseline", "base.json")


def test_only_all_the_shards_of_one_run_merge(project):
    fill(project)
    first, second = shards(project, 2)
    assert "shard 2/2 is missing" in project.run("merge", first, status=2)
    assert "too many" in project.run("merge", first, second, first, status=2)
    kept = project.write("../kept.json", project.read(first))
    project.write("many.cl", copy())
    shards(project, 2)
    assert "of different runs" in project.run("merge", kept, second, status=2)
    project.write(first, project.read(first)[:100])
    assert "as a JSON report" in project.run("merge", first, second, status=2)
    project.write(first, '{"schema": 2}')
    assert "has schema 2" in project.run("merge", first, status=2)
    assert "no kernel has an argument 'y'" in project.run("merge", *shards(project, 2, "--range", "y=1"), status=2)
    assert "is not a shard" in project.check(".", "--shard", "0/2", status=2)


@pytest.mark.parametrize("line", [-1, 2**32, 1e300, 1.5])
def test_a_report_with_an_impossible_number_is_refused(project, line):
    project.write("leg.cl", leg())
    report = project.report("leg.cl")
    report["files"][0]["kernels"][0]["line"] = line
    project.write("report.json", json.dumps(report))
    assert "is no whole number, or is out of range" in project.run("merge", "report.json", status=2)


def test_a_fed_kernel_is_cached_until_something_up_its_chain_changes(project):
    def settings(high):
        project.write("cldrift.toml", f"""version = 1
[[override]]
kernels = ["first"]
ranges = {{ x = [0, 1], a = [1, {high}], b = 0.5 }}
[[override]]
kernels = ["second"]
fed-by.x = "first.cl:first.x"
[[override]]
kernels = ["third"]
fed-by.x = "second.cl:second.x"
""")

    project.write("gain.h", "#define GAIN 3\n")
    project.write("first.cl", '#include "gain.h"\n' + drift("first").replace("+ b", "+ b * GAIN"))
    project.write("second.cl", copy("second"))
    project.write("third.cl", copy("third"))
    settings(2)
    assert [rechecked(project, "third.cl") for _ in range(2)] == [1, 0]
    for edit in (lambda: settings(4), lambda: project.write("gain.h", "#define GAIN 5\n"),
                 lambda: project.write("second.cl", drift("second"))):
        edit()
        assert [rechecked(project, "third.cl") for _ in range(2)] == [1, 0]
