"""Makes edits that change nothing that a kernel computes, and counts the kernels that then fail the gate.

Run on the corpus, it ends with 1 if more than 1 kernel in 100 fails for some kind of edit. The edits work on text, so
one that leaves a file unable to compile is taken back, and its kernels do not count.
"""
import argparse
import json
import random
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from audit import CLDRIFT, verdict
from corpus import table, unpack

NUMBER = r"(?:u?(?:char|short|int|long)|size_t|half|float|double)(?:2|3|4|8|16)?"
HEAD = re.compile(r"^[ \t]*(?:__)?kernel\b(?:\s|__attribute__\s*\(\(.*?\)\))*void\s+(?P<name>\w+)\s*\(", re.M)
ANNOTATION = re.compile(r"(?<=cldrift: )([\w-]+)(.*)")
Random = random.Random


@dataclass(frozen=True)
class Kernel:
    before: str  # all since the kernel before
    head: str
    name: str
    parameters: list[str]
    body: str
    helpers: str = ""

    def text(self) -> str:
        start = self.before.rfind("\n}") + 2 if "\n}" in self.before else 0
        split = self.before.find("// cldrift:", start)
        split = len(self.before) if split < 0 else split
        return (f"{self.before[:split]}{self.helpers}{self.before[split:]}{self.head}{self.name}"
                f"({','.join(self.parameters)}){self.body}")

    def parameter_names(self) -> list[str]:
        return [re.findall(r"\w+", re.sub(r"\[.*?\]", "", each))[-1] for each in self.parameters]


def closing(code: str, at: int, brackets: str) -> int:
    depth = 0
    for match in re.finditer(f"[{brackets}]", code[at:]):
        depth += 1 if match[0] == brackets[0] else -1
        if depth == 0:
            return at + match.start()
    return len(code) - 1


def edit_kernels(text: str, edit: Callable[[Kernel], Kernel]) -> tuple[str, int]:
    """Gives the new text, and how many kernels have changed."""
    code = re.sub(r"//.*|/\*[\s\S]*?\*/", lambda comment: re.sub(r".", " ", comment[0]), text)
    result, done, changed = "", 0, 0
    for head in HEAD.finditer(code):
        bracket = closing(code, head.end() - 1, "()")
        if head.start() < done or not code[bracket + 1:].lstrip().startswith("{") or "#" in code[head.end():bracket]:
            continue
        end = closing(code, bracket, "{}") + 1
        parameters = [each for each in code[head.end():bracket].split(",") if each.strip() not in ("", "void")]
        kernel = Kernel(text[done:head.start()], text[head.start():head.start("name")], head["name"], parameters,
                        text[bracket + 1:end])
        edited = edit(kernel)
        result, done, changed = result + edited.text(), end, changed + (edited != kernel)
    return result + text[done:], changed


def rename(kernel: Kernel, chance: Random) -> Kernel:
    names = {*kernel.parameter_names(), *re.findall(rf"\b{NUMBER}\s+(\w+)\s*[=;,\[]", kernel.body)}
    new = {name: f"v{chance.getrandbits(32):x}" for name in sorted(names)}

    def renamed(text: str) -> str:
        return re.sub(r"(?<![.\w])(?<!->)\w+", lambda word: new.get(word[0], word[0]), text)
    return replace(kernel, name=f"k{chance.getrandbits(32):x}", parameters=[*map(renamed, kernel.parameters)],
                   before=ANNOTATION.sub(lambda line: line[1] + renamed(line[2]), kernel.before),
                   body=renamed(kernel.body))


def reorder_parameters(kernel: Kernel, chance: Random) -> Kernel:
    return replace(kernel, parameters=chance.sample(kernel.parameters, len(kernel.parameters)))


def add_parameter(kernel: Kernel, chance: Random) -> Kernel:
    at = chance.randint(0, len(kernel.parameters))
    unused = chance.choice(["int not_used", "float not_used", "global float *not_used"])
    return replace(kernel, parameters=[*kernel.parameters[:at], unused, *kernel.parameters[at:]])


def extract_body(kernel: Kernel, _: Random) -> Kernel:
    if re.search(r"\b(__)?(local|constant)\b|cldrift:", kernel.body):
        return kernel
    return replace(kernel, helpers=f"\nvoid {kernel.name}_body({','.join(kernel.parameters)}){kernel.body}\n",
                   body=f" {{ {kernel.name}_body({', '.join(kernel.parameter_names())}); }}")


def extract_expressions(kernel: Kernel, chance: Random) -> Kernel:
    """Each float that is made of other float variables is made by a helper."""
    declared = re.findall(r"\b(\w+)\s+(\w+)\s*[=;,]", ",".join(kernel.parameters) + "," + kernel.body)
    types = {name: kind for kind, name in declared if re.fullmatch(r"(float|double)[234]?", kind)
             and all(other == kind for other, each in declared if each == name and re.fullmatch(NUMBER, other))}
    helpers: list[str] = []

    def extracted(line: re.Match[str]) -> str:
        names = sorted(set(re.findall(r"(?<![.\w])[A-Za-z_]\w*\b(?!\s*\()", line[3])))
        if not names or not all(name in types for name in names) or re.search(r"[&=]|\+\+|--", line[3]):
            return line[0]
        chance.shuffle(names)
        helper = f"{kernel.name}_part{len(helpers)}"
        helpers.append(f"\n{line[1]} {helper}({', '.join(f'{types[name]} {name}' for name in names)}) "
                       f"{{ return {line[3]}; }}\n")
        return f"{line[1]} {line[2]} = {helper}({', '.join(names)});"
    if "#" in kernel.body:  # a pragma would not follow
        return kernel
    body = re.sub(r"\b((?:float|double)[234]?)\s+(\w+)\s*=\s*([^;{}]+);", extracted, kernel.body)
    return replace(kernel, helpers="".join(helpers), body=body)


def keep(kernel: Kernel, _: Random) -> Kernel:
    return replace(kernel, before=kernel.before + "\n\n")


# Each with whether the file moves too.
EDITS = {"renames": (rename, False), "reordered parameters": (reorder_parameters, False),
         "an unused parameter": (add_parameter, False), "the body as a helper": (extract_body, False),
         "expressions as helpers": (extract_expressions, False), "a moved file": (keep, True)}


def try_edits(path: Path, options: list[str], seed: int) -> dict[str, tuple[int, list[str]]]:
    """For each kind of edit: how many kernels it changed, and why those failed that did."""
    text = path.read_text(errors="surrogateescape")
    outcomes = {}
    with tempfile.TemporaryDirectory() as folder:
        def check(name: str, source: str, *words: str) -> subprocess.CompletedProcess[str]:
            file = Path(folder, name)
            file.parent.mkdir(exist_ok=True)
            file.write_text(source, errors="surrogateescape")
            try:
                return subprocess.run([CLDRIFT, "check", file, "--no-cache", "--no-fixes", "-j", "1", "--format",
                                       "json", *words, f"{folder}/baseline.json", f"-I{path.parent}", *options],
                                      capture_output=True, text=True)
            finally:
                file.unlink()
        if check("k.cl", text, "--write-baseline").returncode != 0:
            return {}
        for kind, (edit, moves) in EDITS.items():
            chance = Random(seed)
            edited, changed = edit_kernels(text, lambda kernel: edit(kernel, chance))
            if changed == 0:
                continue
            result = check("moved/elsewhere.cl" if moves else "k.cl", edited, "--baseline")
            if result.returncode != 2:
                outcomes[kind] = changed, [
                    f"{path.name}, {kernel['name']}: {kernel['failures']} "
                    f"{[each['notes'][-1]['message'] for each in kernel['findings'] if each['fails_gate']]}"
                    for kernel in json.loads(result.stdout)["files"][0]["kernels"]
                    if kernel["failures"] or any(each["fails_gate"] for each in kernel["findings"])]
    return outcomes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--root", type=Path, default=Path(__file__).resolve().parents[1] / "build/corpus",
                        help="where the packages are unpacked")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    rows = table("corpus.tsv")
    unpack({row["package"] for row in rows} | {"python3-silx"}, args.root)
    with ThreadPoolExecutor(args.jobs) as pool:
        outcomes = list(pool.map(lambda row: try_edits(
            args.root / row["path"], [word.replace("-I", f"-I{args.root}/") for word in shlex.split(row["options"])],
            args.seed), rows))
    passes = True
    for kind in EDITS:
        changed = sum(each[kind][0] for each in outcomes if kind in each)
        failed = [line for each in outcomes if kind in each for line in each[kind][1]]
        passes &= verdict(100 * len(failed) <= changed, "\n    ".join([f"{kind}: {len(failed)} of {changed}", *failed]))
    return 0 if passes else 1


if __name__ == "__main__":
    sys.exit(main())
