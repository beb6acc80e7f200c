"""The real clangd with the plugin, driven over LSP, and the same plugin in the compiler."""
import json

import pytest

from lsp import Client
from project import BUILD, CLANG, CLDRIFT, MODULE_HOST, SANITIZER, copy, drift, is_running, leg

PLUGIN = f"-fplugin={BUILD}/lib/cldrift/libcldrift-plugin.so"
HELPER = "float root(float h, float l)\n{\n    return sqrt(h * h - l * l);\n}\n"


@pytest.fixture(autouse=True)
def host(project):
    project.environment |= MODULE_HOST


@pytest.fixture
def editor(project):
    """Starts clangd, which has to be in good health at the end."""
    clients = []

    def start(**environment):
        clients.append(Client(f"{BUILD}/bin/cldrift-clangd", project.environment | environment, project.temporary))
        return clients[-1]
    yield start
    assert [client.close() for client in clients] == [0] * len(clients)


def line_of(item):
    return item.get("location", item)["range"]["start"]["line"] + 1


def quick_fixed(client, path, text, warning):
    """The text is within the basic plane, so its characters are UTF-16 units."""
    def offset(position):
        return sum(map(len, text.splitlines(True)[:position["line"]])) + position["character"]
    action = client.request("textDocument/codeAction", {
        "textDocument": {"uri": path.as_uri()}, "range": warning["range"],
        "context": {"diagnostics": [warning], "only": ["quickfix"]}})[0]
    assert "fix, checked" in action["title"].lower()
    result = text
    for edit in sorted(action["edit"]["changes"][path.as_uri()], key=lambda each: offset(each["range"]["start"]))[::-1]:
        result = result[:offset(edit["range"]["start"])] + edit["newText"] + result[offset(edit["range"]["end"]):]
    return result


@pytest.mark.parametrize("save", [lambda text: text,
                                  lambda text: text.replace("\n", "\r\n").replace("    ", "\t/* é */ ")])
def test_open_see_edit_fix_and_see_it_go(project, editor, save):
    path = project.write("my kernels/k.cl", save(leg()))
    client = editor()
    [warning] = client.open(path, save(leg()))
    assert (line_of(warning), warning["severity"]) == (4, 2)
    assert "[nonfinite-flip]" in warning["message"] and "h = " in warning["message"]
    assert any("[contraction]" in note["message"] and line_of(note) == 3 for note in warning["relatedInformation"])

    text = save(copy() + leg() + leg("unsaved"))
    first, second = client.change(path, text)
    assert (line_of(first), line_of(second)) == (8, 13)
    text = quick_fixed(client, path, text, second)
    [first] = client.change(path, text)
    assert line_of(first) == 8
    assert client.change(path, quick_fixed(client, path, text, first)) == []
    assert path.read_bytes() == save(leg()).encode()


def test_a_finding_in_a_header_is_shown_at_its_call(project, editor):
    header = project.write("include/root.h", HELPER)
    project.write("include/kernels.h", "\n" + leg())
    project.write("compile_flags.txt", "-Iinclude\n")
    text = ('#include "root.h"\n#include "kernels.h"\n'
            'kernel void k(global float *x)\n{\n    *x = root(x[1], x[2]);\n}\n')
    included, called = sorted(editor().open(project.write("k.cl", text), text), key=line_of)
    assert (line_of(included), line_of(called)) == (2, 5)
    assert (header.as_uri(), 3) in [(note["location"]["uri"], line_of(note)) for note in called["relatedInformation"]]


def test_settings_are_those_of_the_command_line(project, editor):
    text = leg("accepted") + leg("silenced").replace("(square);", "(square); // NOLINT(nonfinite-flip)") + leg("ranged")
    path = project.write("k.cl", text)
    project.check("k.cl", "--kernel", "accepted", "--write-baseline", "base.json")
    project.write("cldrift.toml", 'baseline = "base.json"\n[[override]]\nkernels = "ranged"\nranges.l = 0')
    client = editor()
    assert client.open(path, text) == []
    assert client.change(path, text + "// cldrift: range l 0\n" + leg("new")) == []
    [error] = client.change(path, text + leg("new"))
    assert (line_of(error), error["severity"]) == (19, 1)
    [notice] = client.change(path, text + "// cldrift: range y 0\n" + leg("new"))
    assert line_of(notice) == 16 and "no argument 'y'" in notice["message"]
    project.write("cldrift.toml", "optoins = []")
    [notice] = client.change(path, text)
    assert "did you mean 'options'?" in notice["message"]


def test_the_options_of_clangd_reach_the_checker(project, editor):
    log = project.root / "../log"
    checker = project.script("checker", f'echo "$LD_PRELOAD" "$@" >>{log}; exec {CLDRIFT} "$@"')
    path = project.write("k.cl", drift().replace("+ b", "+ twice(BIAS)"))
    project.write("first.h", "float twice(float x) { return x + x; }\n")
    options = ["-DBIAS=1", "-include", "first.h", "-cl-std=CL2.0", "-cl-finite-math-only", "-cl-mad-enable",
               "-cl-fp32-correctly-rounded-divide-sqrt", "-cl-no-signed-zeros"]
    project.write("compile_flags.txt", "\n".join(options))
    assert editor(CLDRIFT_PLUGIN_CHECKER=str(checker)).open(path, path.read_text()) == []
    [call] = log.read_text().splitlines()
    assert call.startswith(f"{SANITIZER or ''} check - ")
    assert set(call.split(" -- ")[1].split()) == {"-D", "BIAS=1", "-include", f"{project.root}/first.h", *options[3:]}


def test_an_edit_costs_one_kernel(project, editor):
    log = project.root / "../log"
    checker = project.script("checker", f'shift; exec {CLDRIFT} check --statistics "$@" 2>>{log}')
    text = drift() + leg() + leg("third")
    client = editor(CLDRIFT_PLUGIN_CHECKER=str(checker))
    path = project.write("k.cl", text)
    client.open(path, text)
    assert [line_of(each) for each in client.change(path, text.replace("+ b;", "+ b;\n    x[1] = a;"))] == [9, 14]
    assert [line for line in log.read_text().splitlines() if "kernels:" in line][1].endswith(
        "kernels: 3, from the cache: 2")


@pytest.mark.parametrize("body, reason", [
    (None, "cannot run"), ("kill -ABRT $$", "Aborted"), ("exit 0", "status 0"),
    ("echo '{\"sche'", "parse error"), ("trap '' TERM; echo $$ >\"$HOME/id\"; exec sleep 100", "more than 0.5 s")])
def test_a_broken_checker_gives_one_notice(project, editor, body, reason):
    checker = project.script("checker", body) if body else project.programs / "absent"
    client = editor(CLDRIFT_PLUGIN_CHECKER=str(checker), CLDRIFT_PLUGIN_TIMEOUT="0.5" if "0.5" in reason else "60")
    path = project.write("k.cl", copy())
    [notice] = client.open(path, copy())
    assert "file was not checked" in notice["message"] and reason in notice["message"]
    assert client.request("textDocument/hover",
                          {"textDocument": {"uri": path.as_uri()}, "position": {"line": 0, "character": 13}})
    assert "0.5" not in reason or not is_running(int(project.read("../id")))


def test_a_compile_error_is_told_once(project, editor):
    path = project.write("k.cl", "")
    client = editor()
    [error] = client.open(path, leg().replace("l * l", "l * SCALE"))
    assert "cldrift" not in error["message"]
    project.write("cldrift.toml", 'options = "-DSCALE=l"')
    assert "[nonfinite-flip]" in json.dumps(client.change(path, "\n" + leg().replace("l * l", "l * SCALE")))
    [notice] = client.change(path, "#ifdef SCALE\n#error no\n#endif\n" + leg())
    assert line_of(notice) == 2 and "file was not checked" in notice["message"]


def test_other_languages_and_a_repositorys_programs_are_left_alone(project, editor):
    planted = project.script("z3", 'touch "$HOME/ran"')
    project.script("cldrift", 'touch "$HOME/ran"')
    project.write("cldrift.toml", 'engine = "smt"\neffort = "deep"')
    project.write("compile_commands.json", json.dumps([
        {"directory": str(project.root), "file": "k.cl", "arguments": [str(planted), "-c", "k.cl"]}]))
    assert len(editor().open(project.write("k.cl", leg()), leg())) == 1
    host = "int main(void) { return 0; }\n"
    assert editor(CLDRIFT_PLUGIN_CHECKER=str(planted)).open(project.write("host.c", host), host, "c") == []
    assert not (project.root / "../ran").exists()


def test_in_the_compiler(project):
    project.write("k.cl", b"\xef\xbb\xbf" + leg().replace("\n", " ").encode())
    text = project.execute(CLANG, "-fsyntax-only", PLUGIN, "k.cl")
    column = leg().index("sqrt") + 4
    assert f"k.cl:1:{column}: warning: NaN on some platforms" in text and "may be fused into the subtraction" in text
    project.write("cldrift.toml", 'fail-on = "medium"')
    assert "error: NaN" in project.execute(CLANG, "-fsyntax-only", PLUGIN, "k.cl", status=1)
