"""The manual's commands do what it shows, its reference is complete, and its links lead somewhere."""
import re
import shutil

import pytest

from project import BUILD, MODULE_HOST, SOURCE

MANUAL = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```\n", re.DOTALL | re.MULTILINE)
# What a reader relies on. Figures and the wording of messages vary with the processor and the search.
KEY_LINES = [r"^\S+:\d+ +(\w+) +(stable|flips|undecided) +([^(\n]*\w)",
             r"(warning): .* \[([a-z-]+)\]$",
             r": (error): ",
             r"^blame: ('\w+')",
             r"^the runs are .*",
             r"'\w+' is now proved identical",
             r"^  (-cl-[a-z-]+) +(permits nothing new|adds)"]


def key_lines(text):
    return {found for pattern in KEY_LINES for found in re.findall(pattern, text, re.MULTILINE)}


def steps_of(page):
    """Each file that the page asks to save, as its name and text; and each command, with its output and status."""
    pieces = BLOCK.split(page.read_text())
    for prose, kind, text in zip(pieces[::3], pieces[1::3], pieces[2::3]):
        names = re.findall(r"`(\w+\.(?:cl|toml))`", prose.rstrip().rpartition("\n\n")[2])
        if kind in ("c", "toml") and names:
            yield names[-1], text, None
        if kind == "console":
            for command, shown, status in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)(?:\$ echo \$\?\n(\d+)\n)?", text,
                                                     re.MULTILINE):
                yield command, shown, int(status or 0)


@pytest.mark.parametrize("name", ["README.md", "docs/tutorial.md", "docs/conditions.md", "docs/tolerances.md",
                                  "docs/fixes.md"])
def test_the_commands_give_what_is_shown(project, name):
    shutil.copytree(SOURCE / "examples", project.root / "examples")
    project.environment |= MODULE_HOST | {"PATH": f"{BUILD / 'bin'}:{project.environment['PATH']}"}
    folder = project.root
    compared = set()
    for step, text, status in steps_of(SOURCE / name):
        if status is None:
            (folder / step).write_text(text)
        elif step.startswith("cd "):
            folder /= step.removeprefix("cd ")
        else:
            output = project.execute("bash", "-c", step, cwd=folder, status=status)
            assert key_lines(text) <= key_lines(output), f"{step}\n{output}"
            compared |= key_lines(text)
    assert compared


def test_the_reference_names_every_command_and_option(project):
    reference = (SOURCE / "docs/usage.md").read_text()
    commands = re.findall(r"^  ([a-z]+)  ", project.run("--help"), re.MULTILINE)
    assert "check" in commands
    assert [command for command in commands if not re.search(rf"`{command}\b", reference)] == []
    helps = "".join(project.run(command, "--help") for command in commands)
    options = set(re.findall(r"^  (?:-\w,)?(--?[a-z-]+)", helps, re.MULTILINE))
    assert {option for option in options if not re.search(rf"[` ]{option}[` =]", reference)} == set()


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in {*MANUAL, *SOURCE.glob("*.md"), *SOURCE.glob("*/README.md")}:
        for path, anchor in re.findall(r"\]\(([^)#:\s]*)#?([^):\s]*)\)", BLOCK.sub("", page.read_text())):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.relative_to(SOURCE)}: {path}#{anchor}")
    assert not broken, "\n".join(sorted(broken))
