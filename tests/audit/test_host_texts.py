"""The text that is checked is the one that the host passes, or else the string gets a remark."""
import json

import pytest

from project import copy

# Alone it is identical, and after HEAD it differs.
KERNEL = json.dumps("kernel void k(global float *x) {\n#ifdef FAST\nx[0] = native_sin(x[1]);\n#endif\nx[2] = 1; }\n")
HEAD = json.dumps("#define FAST\n")
OTHER = json.dumps(copy())


def verdicts(project, name, host):
    project.write(name, host.replace("KERNEL", KERNEL).replace("HEAD", HEAD).replace("OTHER", OTHER) + "\n")
    project.write("other.cl", copy())
    files = [file for file in project.report(".", "--effort", "quick")["files"] if file["path"] == name]
    return sorted([kernel["results"] for file in files for kernel in file["kernels"] if kernel["name"] == "k"] +
                  ["template" for file in files for note in file["notices"] if "is a template" in note["message"]])


DIFFER, SAME, BOTH, TEMPLATE = ["differ"], ["identical"], ["differ", "identical"], ["template"]
UNPROVED = ["undecided"]


@pytest.mark.parametrize("expected, host", [
    (SAME, "s = KERNEL\nprint('building ' + name + s, len(s))\nProgram(ctx, s.strip()).build()"),
    (SAME, "def a():\n    s = KERNEL\n    build(s)\ndef b(s):\n    build(HEAD + s % 3)"),
    (SAME, "s = KERNEL\nbuild(s)\ns = read()\nbuild(head + s)"),
    (DIFFER, "head = HEAD\ns = KERNEL\nbuild(head + s)"),
    (DIFFER, "head = HEAD\nbuild(head + '\\n' + KERNEL)"),
    (DIFFER, "s = KERNEL\ns = HEAD + s\nbuild(s)"),
    (DIFFER, "s = KERNEL\nt = s\nbuild(source=(HEAD + t).encode())"),
    (DIFFER, "def build(ctx, text):\n    return Program(ctx, HEAD + text)\nbuild(ctx, KERNEL)"),
    (DIFFER, "class A:\n    def go(self):\n        build(HEAD + self.text())\n"
             "    def text(self):\n        return KERNEL"),
    (DIFFER, "class A:\n    def go(self):\n        build(HEAD + self.s)\n"
             "    def __init__(self):\n        self.s = KERNEL"),
    (DIFFER, "all = {'a': OTHER, 'b': KERNEL}\nfor name, s in all.items():\n    build(HEAD + s)"),
    (DIFFER, "s = OTHER if old else KERNEL\nbuild(HEAD + s)"),
    (DIFFER, "if new:\n    s = KERNEL\nelse:\n    s = OTHER\nbuild(HEAD + s)"),
    (DIFFER, "s: Final[str] = KERNEL\nbuild(HEAD + s)"),
    (TEMPLATE, "s = KERNEL\nbuild(s[start:])"),
    (BOTH, "s = KERNEL\nbuild(s)\nbuild(HEAD + s)"),
    (BOTH, "s = KERNEL\nif fast:\n    s = HEAD + s\nbuild(s)"),
    (TEMPLATE, "s = KERNEL\nbuild(head() + s)"),
    (TEMPLATE, "head = ''\nif fast:\n    head = HEAD\nbuild(head + KERNEL)"),
    (TEMPLATE, "head = ''\nhead += HEAD\nbuild(head + KERNEL)"),
    (TEMPLATE, "head = ''\ndef go(head):\n    build(head + KERNEL)"),
    (TEMPLATE, "def go(head=''):\n    build(head + KERNEL)"),
    (TEMPLATE, "s = KERNEL\nbuild(f'{head}\\n{s}')"),
    (TEMPLATE, "s = KERNEL\nbuild('%s%s' % (head, s))"),
    (TEMPLATE, "s = KERNEL\nbuild('{}{}'.format(head, s))"),
    (TEMPLATE, "s = KERNEL\nparts = [head, s]\nbuild('\\n'.join(parts))"),
    (TEMPLATE, "s = KERNEL\nwhole = head()\nwhole += s"),
    (TEMPLATE, "all = {'k': KERNEL}\nbuild(all['k'].replace('#ifdef', '#ifndef'))"),
    (TEMPLATE, "def build(s):\n    Program(ctx, s.replace('#ifdef', '#ifndef'))\nbuild(s=KERNEL)"),
    (TEMPLATE, "build('__kernel ' + attribute + ' void k(global float *x) { *x = 1; }')"),
    (TEMPLATE, "build('kernel %s void k(global float *x) { *x = 1; }' % attribute)")])
def test_python(project, expected, host):
    assert verdicts(project, "run.py", host) == expected


@pytest.mark.parametrize("expected, host", [
    (SAME, "const char *s = KERNEL;\nvoid f() { size_t n = strlen(s); create(c, 1, (const char **)&s, &n); }"),
    (SAME, 'std::string s{KERNEL};\nvoid f() { Sources all; all.push_back({s.c_str(), s.size()});\n'
           'std::cerr << "in " << s; }'),
    (SAME, "const char *all[] = {OTHER, KERNEL};\nvoid f(int i) { create(c, 1, &all[i]); }"),
    (SAME, 'Entry all[] = {{"k", KERNEL, 3}, {"copy", OTHER, 2}};'),
    (SAME, "const wchar_t *s = LKERNEL;"),
    (SAME, "const char *s = (const char *)u8KERNEL;"),
    (SAME, 'auto s = "#define SIZE __attribute__((reqd_work_group_size(8, 1, 1)))\\n"\n'
           '"kernel SIZE void k(global float *x) { x[get_global_id(0)] = 1; }";'),
    (DIFFER, "const char *all[] = {HEAD, KERNEL};"),
    (DIFFER, "const char *head = HEAD;\nconst char s[] = KERNEL;\n"
             "void f() { const char *all[2] = {head, s}; create(c, 2, all); }"),
    (DIFFER, "const std::string head = HEAD;\n"
             "std::string s(KERNEL);\nvoid f() { cl::Program program(c, head + s); }"),
    (DIFFER, "const char *s = KERNEL;\nvoid f() { auto all = std::string(HEAD) + s; build(all.c_str()); }"),
    (DIFFER, "const char *s = KERNEL;\nvoid f() { cl::Program::Sources all{HEAD, s}; }"),
    (DIFFER, "#define FIRST HEAD\n#define SECOND KERNEL\nconst char *s = FIRST SECOND;"),
    (DIFFER, "void build(int c, const std::string &text) { create(HEAD + text); }\nvoid f() { build(1, KERNEL); }"),
    (DIFFER, "struct A { A() : n(1), s(KERNEL) {}\nvoid f() { build(HEAD + s); }\nstd::string s; };"),
    (TEMPLATE, 'Entry all[] = {{"k", KERNEL}};\nvoid f() { build(all[0].text + tail); }'),
    (DIFFER, "std::string text() { return KERNEL; }\nvoid f() { build(HEAD + text()); }"),
    (DIFFER, "void f() { auto s = old ? OTHER : KERNEL; build(std::string(HEAD) + s); }"),
    (DIFFER, 'auto s = "// a comment\\\\\nn#define FAST\\n" KERNEL;'),
    (SAME, 'auto s = "// a comment \\ \n#define FAST\\n" KERNEL;'),
    (TEMPLATE, 'auto s = "// a comment??/n#define FAST\\n" KERNEL;'),
    (TEMPLATE, 'auto s = "#define FAST\\n\\0" KERNEL;'),
    (TEMPLATE, "const char *s = KERNEL;\nvoid f(char *head) { const char *all[] = {head, s}; }"),
    (TEMPLATE, 'char head[99] = "";\nconst char *s = KERNEL;\nvoid f() { fill(head); const char *all[] = {head, s}; }'),
    (TEMPLATE, "const char *s = KERNEL;\nvoid f() { char *all[2]; all[0] = head; all[1] = s; create(c, 2, all); }"),
    (TEMPLATE, 'const char *s = KERNEL;\nvoid f() { sprintf(all, "%s%s", head, s); }'),
    (TEMPLATE, "const char *s = KERNEL;\nvoid f() { strcat(all, s); }"),
    (TEMPLATE, "const char *s = KERNEL;\nvoid f() { out << head << s; }"),
    (TEMPLATE, "const char *s = KERNEL;\nvoid f() { Sources all; all.push_back(head); all.push_back(s); }"),
    (TEMPLATE, '#ifdef A\n#define FIRST HEAD\n#else\n#define FIRST ""\n#endif\nconst char *s = FIRST KERNEL;'),
    (TEMPLATE, "const char *s =\n#ifdef A\nFIRST\n#endif\nKERNEL;")])
def test_c(project, expected, host):
    assert verdicts(project, "host.cpp", host) == expected


@pytest.mark.parametrize("expected, other", [
    (UNPROVED, "import kernels\nbuild(head + kernels.source)"),
    (UNPROVED, "import lib.kernels as k\nbuild('#define FAST\\n' + k.source)"),
    (UNPROVED, "from . import kernels\nbuild(f'{head}{kernels.source}')"),
    (UNPROVED, "from kernels import (a,\n source as s)\ntext = s\nbuild(head() + text)"),
    (UNPROVED, "from kernels import *\nsource = source.replace('ifdef', 'ifndef')"),
    (UNPROVED, "from kernels import whole\nbuild(head + whole())"),
    (SAME, "import kernels\nprint(kernels.source)\nbuild(kernels.source)"),
    (SAME, "from kernels import source\nProgram(ctx, source).build()"),
    (UNPROVED, "from kernels import K\nbuild(head + K().whole())"),
    (SAME, "import kernels\ndef copy(source):\n    build(f'{source}')\nprint(f'{len(kernels.source)}')"),
    (SAME, "from kernels import *\ndef load(source):\n    return open(source + '.bin')"),
    (SAME, "from others import source\nbuild(head + source)")])
def test_a_string_is_followed_into_the_module_that_imports_it(project, expected, other):
    project.write("main.py", other + "\n")
    assert verdicts(project, "kernels.py", "source = KERNEL\ndef whole():\n    return source") == expected


@pytest.mark.parametrize("expected, held, other", [
    (UNPROVED, "const char *s = KERNEL;", "extern const char *s;\nvoid f() { strcat(all, s); }"),
    (UNPROVED, "const char *s = KERNEL;", '#include "held.h"\nvoid f() { build(head + std::string(s)); }'),
    (UNPROVED, "const char *s = KERNEL;", "void f() { const char *all[] = {head, s}; build(all); }"),
    (UNPROVED, "#define S KERNEL", '#include "held.h"\nconst char *all = "#define FAST\\n" S;'),
    (UNPROVED, "#define S KERNEL", '#include "held.h"\nconst char *all = FIRST S;'),
    (UNPROVED, "const char *s = KERNEL;", "void f() { auto s = head + std::string(kernels::s); }"),
    (UNPROVED, "std::string s = KERNEL;\nint n = count(s);", '#include "held.h"\nvoid f() { s = head + s; }'),
    (SAME, "const char *s = KERNEL;", "void f() { char s[256]; strcpy(s, name); }"),
    (SAME, "std::string get() { return KERNEL; }", "std::string get() noexcept;"),
    (SAME, "const char s[] = KERNEL;", "extern const char s[];\nvoid f() { build(s); }"),
    (SAME, "const char *s = KERNEL;", "void f(char s[]) { strcat(all, s); }"),
    (SAME, "const char *s = KERNEL;", "void f() { char *s = read(); strcat(all, s); }"),
    (SAME, "const char *s = KERNEL;\nvoid g() { build(s); }", "void f() { strcat(all, s); }")])
def test_a_string_is_followed_into_the_file_that_includes_or_links_it(project, expected, held, other):
    project.write("main.cpp", other + "\n")
    assert verdicts(project, "held.h", held) == expected


def test_a_string_that_another_file_adds_to_keeps_its_warnings_and_loses_a_cached_proof(project):
    flip = json.dumps("kernel void flip(global float *x, global int *n) { *n = x[0] / x[1]; }")
    project.write("kernels.py", f"source = {KERNEL}\nflip = {flip}\n")
    assert project.kernels(".")["k"]["results"] == "identical"
    project.write("main.py", "import kernels\nbuild(head + kernels.source)\nbuild(head + kernels.flip)\n")
    assert "main.py may change this string" in project.kernels(".")["k"]["undecided"][0]["message"]
    project.check(".", "--fail-on", "medium", status=1)


def test_a_string_that_another_file_fills_in_is_not_edited(project):
    host = 'source = """kernel void k(global float *x) {{ float a = {0}; *x = exp(x[1] + a); }}"""\n'
    project.write("kernels.py", host)
    project.write("main.py", "import kernels\nbuild(kernels.source.format(2.5))\n")
    project.run("fix", "--apply", "--until", "identical", ".")
    assert project.read("kernels.py") == host


@pytest.mark.parametrize("source, settings", [
    (json.dumps(f"#ifdef FAST\n{json.loads(KERNEL)}#endif\n"), 'require = "identical"'),
    (KERNEL, '[[override]]\nkernels = ["use"]\nfed-by.x = "kernels.py:k.x"\nrequire = "identical"')])
def test_no_required_proof_rests_on_a_string_that_another_file_adds_to(project, source, settings):
    project.write("kernels.py", f"source = {source}\n")
    project.write("use.cl", "kernel void use(global const float *x, global int *n) { *n = *x > 0.5f; }\n")
    project.write("cldrift.toml", settings + "\n")
    project.check(".")
    project.write("main.py", "import kernels\nbuild(head + kernels.source)\n")
    assert "error: " in project.check(".", status=2 if "#ifdef" in source[:8] else 1)


def test_a_raw_string_of_a_named_file_says_what_it_lacks(project):
    project.write("host.cpp", f'auto s = head() + R"({copy()})";')
    assert "checked without the text that the host joins it with" in project.check("host.cpp")
