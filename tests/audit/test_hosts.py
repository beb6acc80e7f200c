"""Kernels in the strings of C, C++ and Python programs."""
import json
import sys

import pytest

from project import copy

QUICK = "--effort", "quick"


def leg(name="leg"):
    """One high nonfinite-flip on its fourth line, caused on its third."""
    return f"""kernel void {name}(global float *out, global const float *h, global const float *l)
{{
    size_t i = get_global_id(0); float square = h[i] * h[i] - l[i] * l[i];
    out[i] = sqrt(square);
}}
"""


def lines(text, ending="\\n", lead="    ", tail=""):
    return "".join(f'{lead}"{line}{ending}"{tail}\n' for line in text.splitlines())


def c_host(definition):
    return f"#include <stdio.h>\n{definition}\nint main(void) {{ fputs(source, stdout); }}\n"


def python_host(definition):
    return f'"""A host."""\n{definition}\nprint(source, end="")\n'


def c_lines(text, **options):
    return c_host(f"static const char *source =  // the kernel\n{lines(text, **options)};")


# Each prints its program, so the language's own reading of an edited string can be checked.
HOSTS = {
    "raw.cpp": lambda text: c_host(f'const char *source = R"CL(\n{text})CL";'),
    "adjacent.c": c_lines,
    "no_line_ends.c": lambda text: c_lines(text, ending=""),
    "one_line.c": lambda text: c_host(f"const char source[] = {json.dumps(text)};"),
    "continued.c": lambda text: c_host('const char *source = "' + text.replace("\n", "\\n\\\n") + '";'),
    "macro.c": lambda text: c_host("#define source \\\n" + lines(text, lead="", tail=" \\")),
    "array.c": lambda text: "#include <stdio.h>\nconst char *source[] = {\n" + lines(text, tail=",") + "};\n"
    "int main(void) { for (int i = 0; i < 5; ++i) fputs(source[i], stdout); }\n",
    "joined.py": lambda text: python_host(f'head = "// A kernel.\\n"\nbody = """{text}"""\nsource = head + body'),
    "triple.py": lambda text: python_host(f'source = """\\\n{text}"""'),
    "raw.py": lambda text: python_host(f"source = r'''//CL//\n{text}'''.strip()"),
    "adjacent.py": lambda text: python_host(f"source = (\n{lines(text)})"),
    "one_line.py": lambda text: python_host(f"source = {text!r}")}
SAVED = {"clean": lambda text: text,
         "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n").replace("    ", "\t")}


def printed_by(project, name):
    if name.endswith(".py"):
        return project.execute(sys.executable, "-W", "error", name)
    project.execute("c++", "-x", "c++", "-Werror", name, "-o", project.temporary / "host")
    return project.execute(project.temporary / "host")


def warning_of(kernel):
    finding, = [each for each in kernel["findings"] if each["severity"] == "high"]
    return finding


def at(project, place, key="column"):
    text = (project.root / place["file"]).read_text(encoding="utf-8-sig")
    return text.split("\n")[place["line"] - 1][place[key] - 1:]


@pytest.mark.parametrize("save", SAVED)
@pytest.mark.parametrize("name", HOSTS)
def test_a_kernel_is_found_at_its_place_and_mended(project, name, save):
    before = SAVED[save](HOSTS[name](leg()))
    path = project.write(name, before)
    kernel = project.kernels(".", *QUICK)["leg"]
    finding = warning_of(kernel)
    assert name + "#" not in project.out
    assert at(project, kernel).startswith("leg(") and at(project, finding).startswith("sqrt(square)")
    assert finding["source_line"][finding["first_column"] - 1:finding["end_column"] - 1] == "sqrt(square)"
    cause = finding["causes"][0]
    assert at(project, cause).startswith("* ")
    assert any(choice.startswith(f"{cause['line']}:{cause['column']}:")
               for run in finding["witness"]["runs"] for choice in run["choices"])

    project.run("fix", ".", "--apply", *QUICK)
    after = path.read_bytes().decode()
    edit, = finding["fixes"][0]["edits"]
    offset = len("".join(before.splitlines(keepends=True)[:edit["line"] - 1])) + edit["column"] - 1
    assert after == before[:offset] + edit["text"] + before[offset:]
    assert after.count("\r\n") == (after.count("\n") if save == "windows" else 0)
    program = printed_by(project, name)
    assert "#pragma OPENCL FP_CONTRACT OFF" in [line.strip() for line in program.splitlines()]
    project.check("-", "--fail-on", "medium", *QUICK, stdin=program)


@pytest.mark.parametrize("name", ["adjacent.c", "no_line_ends.c", "macro.c", "raw.cpp", "triple.py", "adjacent.py"])
def test_the_math_library_is_written_with_escapes(project, name):
    project.write(name, HOSTS[name]("kernel void k(global float *x)\n{\n    x[0] = exp(x[1]) /\n        x[2];\n}\n"))
    project.run("fix", ".", "--apply", "--until", "identical", *QUICK)
    project.check("-", "--require", "identical", *QUICK, stdin=printed_by(project, name))
    project.check(".", "--require", "identical", *QUICK)


@pytest.mark.parametrize("name, host", [
    ("sized.c", f"char source[200] =\n{lines(leg())};"),
    ("raw.py", "source = r'" + leg().replace("\n", " ") + "'")])
def test_an_edit_that_a_string_cannot_take_is_not_made(project, name, host):
    project.write(name, host)
    fixes = warning_of(project.kernels(".", *QUICK)["leg"])["fixes"]
    assert not any(fix["edits"] for fix in fixes)
    assert "1 warning; nothing to change" in project.run("fix", ".", "--apply", *QUICK)
    assert project.read(name) == host


def test_each_string_is_a_program_of_its_own(project):
    project.write("run.py", f'pinned = """\n#pragma OPENCL FP_CONTRACT OFF\n{leg()}"""\n'
                            f'first = """\n{leg()}"""\nsecond = """\n{leg()}"""\n')
    files = project.report(".", *QUICK)["files"]
    assert [(file["path"], file["variant"], any(each["severity"] == "high" for each in file["kernels"][0]["findings"]))
            for file in files] == [("run.py", "pinned", False), ("run.py", "first", True), ("run.py", "second", True)]
    project.write("report.json", project.out)
    project.run("replay", "report.json", "--export", "bundle")
    exported = [path.read_text() for path in (project.root / "bundle").rglob("*.cl")]
    assert any("kernel void leg" in text and "FP_CONTRACT" not in text for text in exported)
    assert not any('"""' in text for text in exported)
    project.run("fix", ".", "--apply", *QUICK)
    assert project.read("run.py").count("FP_CONTRACT OFF") == 3
    project.check(".", "--fail-on", "medium", *QUICK)


def test_a_string_takes_in_the_helpers_that_only_one_other_defines(project):
    helper = 'auto common = R"(\nfloat root(float h, float l) {\n  return sqrt(h * h - l * l);\n}\n)";\n'
    user = 'auto {0} = R"(kernel void {0}(global float *x) {{ *x = root(x[1], x[2]); }})";\n'
    project.write("host.cpp", user.format("a") + helper)
    finding = warning_of(project.kernels("host.cpp", *QUICK)["a"])
    assert finding["line"] == 4 and finding["fixes"][0]["edits"]
    project.write("host.cpp", helper + user.format("a") + user.format("b"))
    assert "nothing to change" in project.run("fix", ".", *QUICK)
    project.write("host.cpp", helper + helper.replace("common", "other") + user.format("a"))
    assert "does not compile alone" in project.check(".", status=2)


def test_every_format_shows_the_host(project):
    project.write("host.c", HOSTS["one_line.c"](leg()))
    assert "host.c:2:" in project.check(".", *QUICK) and 'const char source[] = "kernel' in project.out
    project.check(".", "--format", "sarif", *QUICK)
    location = json.loads(project.out)["runs"][0]["results"][0]["locations"][0]["physicalLocation"]
    region = location["region"]
    assert location["artifactLocation"]["uri"] == "host.c" and region["startLine"] == 2
    assert project.read("host.c").split("\n")[1][region["startColumn"] - 1:region["endColumn"] - 1] == "sqrt(square)"
    page = project.check(".", "--format", "html", *QUICK)
    assert "fputs(source" in page and "has changed" not in page and "host.c#" not in page
    project.write("host.c", HOSTS["one_line.c"](leg().replace("(square)", "(squat)")))
    column = project.read("host.c").split("\n")[1].index("squat") + 1
    assert f"host.c:2:{column}: error: use of undeclared identifier 'squat'" in project.check("host.c", status=2)
    assert "    2 | " in project.out and "host.c#" not in project.out


@pytest.mark.parametrize("name", ["adjacent.c", "one_line.py"])
def test_annotations_comments_and_the_cache(project, name):
    project.write(name, HOSTS[name]("// cldrift: range h [4, 5]\n// cldrift: range l [1, 2]\n" + leg()))
    project.check(".", "--fail-on", "high", *QUICK)
    project.write(name, HOSTS[name](leg().replace("    out", "    // NOLINTNEXTLINE\n    out")))
    line = project.kernels(".", "--fail-on", "high", *QUICK)["leg"]["findings"][0]["line"]
    project.write(name, "\n\n" + project.read(name))
    assert project.kernels(".", "--statistics", *QUICK)["leg"]["findings"][0]["line"] == line + 2
    assert "from the cache: 1" in project.err
    project.write(name, HOSTS[name]("// cldrift: range h [4, 5]\n" + leg().replace("sqrt", "lacking")))
    project.write("k.cl", copy())
    project.check(".", status=2)


def test_an_annotation_outside_the_string_gets_a_remark(project):
    project.write("run.py", f'# cldrift: tolerance abs:1\nsource = """{copy()}"""\n')
    assert "run.py:1:1: remark: this annotation is outside" in project.check(".")


BODY = "kernel void leg(global float *x) "


@pytest.mark.parametrize("name, host", [
    ("f.py", 'source = f"""' + BODY + '{{ x[0] = {scale}; }}"""'),
    ("percent.py", 'source = """' + BODY + '{ x[0] = %(scale)f; }""" % values'),
    ("later.py", 'source = """' + BODY + '{{ x[0] = 1; }}"""\nbuild(source.format())'),
    ("replace.py", 'source = """' + BODY + '{ x[0] = 1; }"""\nsource = source.replace("float", real)'),
    ("mako.py", 'source = """' + BODY + '{ x[0] = ${scale}; }"""'),
    ("plus.py", 'source = "kernel void " + name + "(global float *x) {}"'),
    ("plus.cpp", 'auto source = std::string("' + BODY + '{ x[0] = ") + scale + "; }";'),
    ("stream.cpp", 'void f() { out << "' + BODY + '{";\nout << "} kernel void b(global int *x) {"; }'),
    ("printf.c", 'void f() { snprintf(text, 99, "' + BODY + '{ x[0] = x[1] %d; }", d); }'),
    ("between.c", 'const char *source = "' + BODY + '{ x[0] = " STRING(SCALE) "; }";'),
    ("arms.c", 'const char *source =\n#ifdef A\n"#define A\\n"\n#endif\n"' + BODY + '{}";'),
    ("stringify.cpp", "const char *source = STRINGIFY(" + BODY + "{ x[0] = 1; });")])
def test_a_template_gets_one_line_and_fails_a_baseline(project, name, host):
    project.write("k.cl", copy())
    project.write(name, HOSTS["triple.py" if name.endswith(".py") else "adjacent.c"](copy("leg")))
    project.check(".", "--write-baseline", "b.json")
    project.write(name, host + "\n")
    for words in (".",), (name, "k.cl"):
        line, = [line for line in project.check(*words, "--all", "--fail-on", "low").splitlines() if name in line]
        assert "template" in line and "cldrift capture" in line
    assert "holds the kernel 'leg' that b.json lists" in project.check(".", "--baseline", "b.json", status=2)
    project.check(".", "--write-baseline", "b.json")
    project.check(".", "--baseline", "b.json")


@pytest.mark.parametrize("old, new", [("x[1]", "SCALE"), ("kernel", "kernal"), ("kernel", "/* tidy up\nkernel")])
def test_a_listed_kernel_cannot_vanish_from_a_string(project, old, new):
    project.write("k.cl", copy())
    project.write("run.py", f'a = """{copy("first")}"""\n')
    project.check(".", "--write-baseline", "b.json")
    other = f'b = """{copy("second")}"""\n'
    project.write("run.py", other + f'a = """{copy("first")}"""\n')
    project.check(".", "--baseline", "b.json")
    project.write("run.py", other + f'a = """{copy("first").replace(old, new)}"""\n')
    project.check(".", "--fail-on", "low")
    assert "'first'" in project.check(".", "--baseline", "b.json", status=2)
    project.write("run.py", other + "program.first(queue)\n")
    project.check(".", "--baseline", "b.json")


def test_a_baseline_follows_a_kernel_into_a_string(project):
    project.write("k.cl", leg())
    project.check(".", "--write-baseline", "b.json", *QUICK)
    (project.root / "k.cl").unlink()
    project.write("host.c", c_lines(leg()))
    project.check(".", "--baseline", "b.json", *QUICK)
    project.write("host.c", c_lines(leg() + leg("new")))
    project.check(".", "--baseline", "b.json", *QUICK, status=1)
    project.write("other.cl", copy())
    project.write("host.c", c_lines(leg().replace("l[i] * l[i]", "OFFSET")))
    assert "holds the kernel 'leg'" in project.check(".", "--baseline", "b.json", status=2)


def test_a_new_baseline_forgets_a_string_that_is_no_program_any_more(project):
    project.write("k.cl", copy())
    project.write("run.py", f'a = """\n{copy("first")}"""\n')
    project.check(".", "--write-baseline", "b.json")
    project.write("run.py", project.read("run.py").replace("kernel", "ENTRY"))
    assert "run.py:1: this string has 'first'" in project.check(".", "--baseline", "b.json", status=2)
    project.check(".", "--write-baseline", "b.json")
    project.check(".", "--baseline", "b.json")


def test_a_required_verdict_is_not_met_by_a_string_that_is_skipped(project):
    project.write("k.cl", copy())
    project.write("run.py", 'source = f"""' + BODY + '{{ x[0] = {scale}; }}"""')
    assert "run.py:1:1: error: the gate requires a verdict" in project.check(".", "--require", "stable", status=2)
    project.check(".", "--require", "stable", "--kernel", "copy")
    project.write("cldrift.toml", '[[override]]\nkernels = "copy"\nrequire = "identical"')
    project.check(".")
    project.write("cldrift.toml", 'require = "identical"')
    project.check(".", status=2)
    project.write("cldrift.toml", 'require = "identical"\n[[override]]\nfiles = "run.py"\nskip = true')
    project.check(".")


def test_a_no_break_space_hides_no_kernel(project):
    project.write("run.py", f'source = """{copy()}"""\n'.replace("kernel void", "kernel\u00a0void"))
    assert list(project.kernels(".")) == ["copy"]


def test_what_only_looks_like_a_kernel_is_passed_over(project):
    project.write("k.cl", copy())
    project.write("a.py", f'def f():\n    """As in\n{leg()}"""\n# "{BODY}{{}}"\n')
    project.write("a.c", f'/* "{BODY}{{}}" */\n#if 0\n{c_lines(leg())}#endif\n'
                         'int f() { return strstr(text, "__kernel void") != puts("the kernel void of work {"); }')
    project.write("metal.m", 'char *s = "kernel void k(device float *x [[buffer(0)]]) { *x = 1; }";')
    project.write("binary.h", b"\xff\0kernel void \"\\")
    assert [file["path"] for file in project.report(".")["files"]] == ["k.cl"]
    assert "no OpenCL kernel in its strings" in project.check("a.py", status=2)


def test_a_kernel_is_fed_from_a_string(project):
    project.write("run.py", f'a = """{copy()}"""\nb = """\nkernel void make(global float *y, float a, float b)\n'
                            '{ y[get_global_id(0)] = a * a + b; }"""\n')
    project.write("k.cl", "kernel void use(global const float *y, global int *mask, float level)\n"
                          "{ size_t i = get_global_id(0); mask[i] = y[i] > level ? 255 : 0; }")
    project.write("cldrift.toml", '[[override]]\nkernels = "make"\nranges = { a = [1, 2], b = [0.1, 0.5] }\n'
                                  '[[override]]\nkernels = "use"\nfed-by = { y = "run.py:make.y" }')
    finding, = project.kernels("k.cl")["use"]["findings"]
    assert finding["witness"]["stages"][0]["path"] == "run.py" and "run.py#" not in project.out
    assert at(project, finding["causes"][0]).startswith("* a + b")
    project.write("run.py", project.read("run.py").replace("a * a + b", "a + b"))
    assert project.kernels("k.cl")["use"]["findings"] == []


@pytest.mark.parametrize("name, text, language", [
    ("k.cu", "__global__ void k(float *x) { x[threadIdx.x] *= 2; }", "CUDA"),
    ("k.cpp", "#include <hip/hip_runtime.h>\n__global__ void k(float *x) { *x = 2; }", "HIP"),
    ("k.hpp", "#include <sycl/sycl.hpp>\nvoid f(sycl::queue &q) { q.single_task([] {}); }", "SYCL"),
    ("k.py", 'SourceModule("""__global__ void k(float *x) {}""")', "CUDA")])
def test_other_languages_are_named(project, name, text, language):
    project.write(name, text)
    assert f"{language} code, and cldrift checks only OpenCL C" in project.check(name, status=2)
    assert "-D" not in project.out
    assert language in project.check(".", status=2)
    project.write("k.cl", copy())
    assert language in project.check(".", "--all")


@pytest.mark.parametrize("name", ["k.cl", "adjacent.c"])
def test_a_patch_shows_the_users_code_before_the_library(project, name):
    text = "kernel void k(global float *x)\n{\n    x[0] = exp(x[1]);\n}\n"
    project.write(name, HOSTS.get(name, str)(text))
    for call in "cldrift_exp(x[1])", "cldrift_log(x[2])":
        before = project.read(name)
        patch = project.run("fix", ".", "--until", "identical", *QUICK)
        assert call in "".join(patch.splitlines()[:40]) and len(patch.splitlines()) > 60
        project.run("fix", ".", "--until", "identical", "--apply", *QUICK)
        after = project.read(name)
        project.write(name, before)
        project.execute("patch", "-p0", stdin=patch)
        assert project.read(name) == after and [path.name for path in project.root.iterdir()] == [name]
        project.write(name, after.replace("exp(x[1]);", "exp(x[1]) + log(x[2]);"))
