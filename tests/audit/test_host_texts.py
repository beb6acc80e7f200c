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
    (DIFFER, "class A:\n    def __init__(self, text):\n        Program(ctx, HEAD + text)\nA(KERNEL)"),
    (DIFFER, "s = KERNEL\ndef go(text=s):\n    Program(ctx, HEAD + text)"),
    (DIFFER, "all = [KERNEL]\nprograms = [Program(ctx, HEAD + s) for s in all]"),
    (TEMPLATE, "def go(*texts):\n    Program(ctx, HEAD + texts[1])\ngo(1, KERNEL)"),
    (SAME, "s = KERNEL[1:]\nprogram = load(ctx, s)\nout = program.k(queue) + 1\nname = 'a' + md5(s).hexdigest()"),
    (SAME, "out = run(KERNEL)\nplot(out)\ntotal += out\nprint('took %f' % out)"),
    (SAME, "p = load(KERNEL)\nn = p.k.get_work_group_info(size)\nevents.append(p.k(q, (2 * n + 1,)))\nwait(events)"),
    (SAME, "k = load(KERNEL, 'k', '-cl-mad-enable')\ntimeit(lambda: k.run(queue).wait())"),
    (UNPROVED, "class A:\n    def add(self):\n        self.text += indent(KERNEL)\n"
               "    def go(self):\n        Program(ctx, self.text)"),
    (UNPROVED, "class A:\n    def add(self):\n        self.parts.append(indent(KERNEL))\n"
               "    def go(self):\n        load(self.parts)"),
    (UNPROVED, "head = HEAD\nProgram(ctx, reduce(add, [head, KERNEL]))"),
    (UNPROVED, "load(ctx, HEAD + indent(KERNEL))"),
    (UNPROVED, "Program(ctx, with_defines(KERNEL, FAST=1))"),
    (UNPROVED, "s = KERNEL\nprint(s, file=all)\nProgram(ctx, all.getvalue())"),
    (SAME, "s = KERNEL\nprint(s, file=sys.stderr)\nProgram(ctx, textwrap.indent(s, ' '))"),
    (UNPROVED, "load(ctx, indent(KERNEL)[31:])"),
    (UNPROVED, "s = head()\ns += indent(KERNEL)\nrun(ctx, s)"),
    (UNPROVED, "load(ctx, HEAD + io.StringIO(KERNEL).read())"),
    (UNPROVED, "make = lambda text: Program(ctx, HEAD + text)\nmake(indent(KERNEL))"),
    pytest.param(UNPROVED, "s = indent(KERNEL)\n" + "go(s)\n" * 2100 + "go(HEAD + s)", id="many-uses"),
    (SAME, "s = KERNEL\nopen('k.txt', 'w').write(s)\nProgram(ctx, s)\nsys.stdout.write('done')"),
    (DIFFER, "class A:\n    def __init__(self, text):\n        Program(ctx, HEAD + text)\n"
             "class B(A):\n    def __init__(self):\n        super().__init__(KERNEL)"),
    (UNPROVED, "s = bytes(KERNEL)\ns += tail\nProgram(ctx, s)"),
    (UNPROVED, "parts = [head]\nparts.append(indent(KERNEL))\nbuild(''.join(parts))"),
    (UNPROVED, "@dataclass\nclass Job:\n    text: str\nJob(KERNEL)"),
    (UNPROVED, "def work(text):\n    build(HEAD + text)\nThread(target=work, args=(KERNEL,))"),
    (SAME, "s, name = KERNEL, 'k'\nProgram(ctx, s)"),
    (UNPROVED, "s, name = KERNEL, 'k'\nProgram(ctx, HEAD + s)"),
    (UNPROVED, "name, s = 'k', KERNEL\nProgram(ctx, HEAD + s)"),
    (UNPROVED, "def get():\n    return 'k', KERNEL\nname, s = get()\nProgram(ctx, HEAD + s)"),
    (UNPROVED, "s = t = KERNEL\nProgram(ctx, HEAD + s)"),
    (UNPROVED, "if (s := KERNEL):\n    Program(ctx, HEAD + s)"),
    (UNPROVED, "s = textwrap.indent(KERNEL, ' ')\nProgram(ctx, HEAD + s)"),
    (UNPROVED, "all = dict(a=KERNEL)\nProgram(ctx, all['a'].format(3))"),
    (UNPROVED, "all = [KERNEL]\nfor i, s in enumerate(all):\n    Program(ctx, HEAD + s)"),
    (UNPROVED, "make = lambda text: Program(ctx, HEAD + text)\nmake(KERNEL)"),
    (TEMPLATE, "s = KERNEL\nbuild(s[start:])"),
    (TEMPLATE, "s = KERNEL\nbuild(s[31:])"),
    (TEMPLATE, "s = KERNEL\nbuild(s.partition('#')[2])"),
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
    (DIFFER, "struct A { A(std::string text) { build(HEAD + text); } };\nvoid f() { A a(KERNEL); }"),
    (DIFFER, 'std::map<int, std::string> all = {{1, KERNEL}};\nvoid f() { build(HEAD + all.at(1)); }'),
    (DIFFER, "template <class T> void build(string text) { create(HEAD + text); }\nvoid f() { build<float>(KERNEL); }"),
    (DIFFER, "struct A { A(std::string text) { build(HEAD + text); } };\nstruct B : A { B() : A(KERNEL) {} };"),
    (DIFFER, "struct A { A(std::string text) { build(HEAD + text); } };\nauto a = std::make_unique<A>(KERNEL);"),
    (SAME, "#define CHECK(e) if (e) exit(1)\nvoid f() { CHECK(load(c, KERNEL, &p)); }"),
    (SAME, 'void f() { int error = load(c, KERNEL, &p); sprintf(message, "failed: %d", error); }'),
    (SAME, "void f() { cl::Program program(KERNEL); int n = 1 + program.build(); }"),
    (SAME, "auto s = KERNEL;\nvoid f() { clCreateProgramWithSource(c, 1, static_cast<const char **>(&s), 0, 0); }"),
    (UNPROVED, "void f() { auto make = [&](std::string text) { build(HEAD + text); };\nmake(KERNEL); }"),
    (UNPROVED, "const char *s = KERNEL;\nvoid f() { build(HEAD + static_cast<std::string>(s)); }"),
    (UNPROVED, "const char *s = KERNEL;\nvoid f() { std::string text(s, n); build(HEAD + text); }"),
    (UNPROVED, "const char *s = KERNEL;\nvoid f() { char *t = strdup(s); const char *all[] = {HEAD, t};\n"
               "clCreateProgramWithSource(c, 2, all, 0, 0); }"),
    (UNPROVED, "void f() { auto text = tidy(KERNEL); load(c, HEAD + text); }"),
    (UNPROVED, 'void f() { char *p, *t = strdup(KERNEL); if (asprintf(&p, "%s%s", head, t) < 0) return; load(p); }'),
    (UNPROVED, "void f() { stringstream all; all << head << tidy(KERNEL); load(all.str()); }"),
    (UNPROVED, "void A::f() { this->text += tidy(KERNEL); }\nvoid A::g() { load(text); }"),
    (UNPROVED, "void f() { cl::Program program(c, glue(HEAD, KERNEL)); }"),
    (UNPROVED, "void f() { std::string s = tidy(KERNEL); s.insert(0, head); load(s); }"),
    (SAME, "const char *s = KERNEL;\n"
           "void f() { cl::Program::Sources all(1, std::make_pair(s, n)); cl::Program program(c, all); }"),
    (UNPROVED, "void f() { std::string s = KERNEL; add_defines(s); cl::Program program(c, s); }"),
    (UNPROVED, "const char *s = KERNEL;\nvoid f() { FILE *m = open_memstream(&all, &n); fputs(s, m); load(all); }"),
    (TEMPLATE, "const char *s = KERNEL;\nvoid f() { strlcat(all, s, n); }"),
    (UNPROVED, "#define WHOLE(x) (HEAD + x)\nvoid f() { load(WHOLE(tidy(KERNEL))); }"),
    (SAME, "void f() { cl_int error; error = load(c, KERNEL, &p); report(error + 1, &error); }"),
    (UNPROVED, "#define WHOLE(x) HEAD x\nconst char *s = WHOLE(KERNEL);"),
    (TEMPLATE, 'void f() { std::string s = KERNEL; boost::replace_first(s, "ifdef", "ifndef"); build(s); }'),
    (TEMPLATE, "const char *s = KERNEL;\nvoid f() { build(&s[31]); }"),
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
    (UNPROVED, "import kernels\nbuild(head + getattr(kernels, 'source'))"),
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


@pytest.mark.parametrize("expected, others", [
    (UNPROVED, {"api.py": "from kernels import source", "main.py": "from api import source\nbuild(head + source)"}),
    (UNPROVED, {"api.py": "import kernels\nTEXT = kernels.source", "main.py": "import api\nbuild(head + api.TEXT)"}),
    (UNPROVED, {"api.py": "from kernels import *", "main.py": "import api\nbuild(head + api.source)"}),
    (UNPROVED, {"main.py": "import kernels\nkernels.first = '#define FAST'"}),
    (UNPROVED, {"tools.py": "def load(context, text):\n    return Program(context, head + text)"}),
    (UNPROVED, {"tools.py": "def load(context, text):\n    wrap(text)", "more.py": "def wrap(s):\n    go(head + s)"}),
    (SAME, {"tools.py": "def load(context, text):\n    return Program(context + 1, text)"}),
    (SAME, {"api.py": "from kernels import source", "main.py": "from api import source\nProgram(ctx, source)"})])
def test_a_string_is_followed_through_several_files(project, expected, others):
    for name, text in others.items():
        project.write(name, text + "\n")
    assert verdicts(project, "kernels.py", "first = ''\nsource = first + KERNEL\nload(ctx, source)") == expected


@pytest.mark.parametrize("expected, host", [
    (UNPROVED, "from base import Base\nclass A(Base):\n    source = KERNEL"),
    (UNPROVED, "from base import Middle\nclass A(Middle):\n    def set(self):\n        self.source = KERNEL"),
    (UNPROVED, "import base\nclass A(base.Base):\n    def __init__(self):\n        super().__init__(KERNEL)"),
    (UNPROVED, "from base import Base\nclass A(Base):\n    def __init__(self):\n        Base.__init__(self, KERNEL)"),
    (UNPROVED, "from base import load as make\nmake(KERNEL)"),
    (UNPROVED, "import base\nclass A:\n    def load(self, text):\n        pass\nbase.load(KERNEL)"),
    (SAME, "from others import load\nload(KERNEL)"),
    (SAME, "from base import Base\nclass A(Base):\n    other = KERNEL")])
def test_a_string_is_followed_into_what_its_module_imports(project, expected, host):
    project.write("base.py", "class Base:\n    def __init__(self, text):\n        build(head + text)\n"
                  "    def again(self):\n        build(head + self.source)\n"
                  "class Middle(Base):\n    pass\ndef load(text):\n    build(head + text)\n")
    assert verdicts(project, "run.py", host) == expected


@pytest.mark.parametrize("expected, host, other", [
    (UNPROVED, "source = indent(KERNEL)", "import kernels\nbuild(head + kernels.source)"),
    (UNPROVED, "source = head + indent(KERNEL)", "from kernels import source\nProgram(ctx, source)"),
    (UNPROVED, "from main import load\nload(indent(KERNEL))", "def load(text):\n    Program(ctx, head + text)"),
    (SAME, "source = indent(KERNEL)", "import kernels\nProgram(ctx, kernels.source)"),
    (SAME, "program = load(ctx, KERNEL)", "from kernels import program\nprogram.k(queue, (n + 1,)).wait()")])
def test_what_an_unknown_function_makes_of_a_string_is_followed_into_other_files(project, expected, host, other):
    project.write("main.py", other + "\n")
    assert verdicts(project, "kernels.py", host) == expected


def test_a_string_is_followed_into_the_function_of_another_c_file(project):
    project.write("tools.c", "void load(int c, const char *text) { const char *all[] = {head, text}; create(all); }\n")
    assert verdicts(project, "host.c", "void f() { load(1, KERNEL); }") == UNPROVED


FUSED = "kernel void k(global float *x) { x[0] = x[1] * x[2] + x[3]; }"


@pytest.mark.parametrize("is_edited, host", [
    (False, "char s[80] = {FUSED};"),
    (False, "char s[][80] = {FUSED};"),
    (False, "constexpr std::array<char, 80> s{FUSED};"),
    (False, 'struct { char name[8]; char text[80]; } p = {"k", FUSED};'),
    (False, 'struct Entry { int n; char text[80]; };\nstatic const Entry all[] = {{1, FUSED}};'),
    (False, "Entry one = {.text = FUSED};"),
    (False, "Entry one = {1, FUSED};"),
    (False, f"const char *s = FUSED;\nsize_t length = {len(FUSED)};"),
    (True, f"const char *s = FUSED;\nint cells[{len(FUSED)}];"),
    (True, "const char s[] = {FUSED};"),
    (True, "const char *const all[1] = {FUSED};"),
    (True, "std::array<const char *, 1> all{FUSED};"),
    (True, "std::map<int, std::string> all = {{1, FUSED}};"),
    (True, "typedef struct { int n; const char *text; } Entry;\nEntry one = {1, FUSED};"),
    (True, "struct Entry { const char *text; };\nEntry one = {.text = FUSED};")])
def test_a_string_is_edited_only_if_it_has_room_to_grow(project, is_edited, host):
    project.write("host.cpp", host.replace("FUSED", json.dumps(FUSED)) + "\n")
    project.run("fix", "--apply", "--until", "identical", ".")
    assert ("FP_CONTRACT" in project.read("host.cpp")) == is_edited


def test_a_first_part_that_another_file_fills_in_is_not_edited(project):
    common = 'COMMON = "#define CELL(x, w) ((x) / (w))\\n"\n'
    project.write("kernels.py",
                  common + 'SOURCE = COMMON + "kernel void k(global float *x) { *x = CELL(x[1], x[2]); }"\n')
    project.write("main.py", "import kernels\nbuild((kernels.COMMON + '#define N {}').format(4))\n")
    project.run("fix", "--apply", "--until", "identical", ".")
    assert project.read("kernels.py").startswith(common)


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
