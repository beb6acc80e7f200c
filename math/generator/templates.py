"""Turns the files of source/ into OpenCL C for one format.

A file is a comment on its topic, and then definitions with blank lines between them. It is OpenCL C, but for these:

  real, word, signed_word   the format, and the integers of its size; also in real4, as_word and cldrift_real_sum
  1.0, 0x1p-4               literals of the format, which have to be exact
  $NAME                     a constant from constants.py
  $(A | B)                  A for float, and B for double
  $space                    repeats the definition for global and local
  @float, @double           keeps the rest of the line for one format; on a line of its own, the whole definition
  @images                   on a line of its own: the definition is for float, on devices with images
"""
import re
from dataclasses import dataclass
from pathlib import Path

from formats import Format

CHOICE = re.compile(r"\$\(([^|]*) \| ((?:[^()]|\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*\))*)\)")
LITERAL = re.compile(r"(?<![\w.])(0x[0-9a-f.]+p-?\d+|\d+\.\d+)")
DECLARED = re.compile(r"\b(?:bool|size_t|image\w+_t|cldrift_\w+_sum|(?:float|double|u?int|u?long)\d*) \*?"
                      r"(?!cldrift_)([a-z]\w*)\b(?!\[)")
HEAD = re.compile(r"^(?=\w+ cldrift_\w+\()", re.MULTILINE)


@dataclass(frozen=True)
class Definition:
    text: str
    needs_images: bool = False


def split_comment(line: str) -> tuple[str, str]:
    code, mark, comment = line.partition("//")
    return code, mark + comment


def instantiate(line: str, form: Format, constants: dict[str, str]) -> str:
    code, comment = split_comment(line.replace(f"@{form.name} ", ""))
    code = CHOICE.sub(r"\1" if form.name == "float" else r"\2", code)
    code = LITERAL.sub(lambda m: form.literal(float.fromhex(m[0]) if "x" in m[0] else float(m[0]), m[0]), code)
    code = re.sub(r"\$(\w+)", lambda m: constants[m[1]], code)
    code = re.sub(r"--(?=0x|\(double\))", "", code)  # the negative of a negative constant
    code = re.sub(r"\b(as_|cldrift_)?real(?=\d*\b|_)", rf"\1{form.name}", code)
    code = re.sub(r"\b(as_)?signed_word\b", rf"\1{form.signed_word}", code)
    return re.sub(r"\b(as_)?word\b", rf"\1u{form.signed_word}", code) + comment


def read(path: Path, form: Format, constants: dict[str, str]) -> list[Definition]:
    other = "@double" if form.name == "float" else "@float"
    found = []
    for paragraph in path.read_text().strip().split("\n\n")[1:]:
        lines = paragraph.split("\n")
        tag = lines.pop(0) if lines[0].startswith("@") else ""
        if tag.replace("@images", "@float") == other:
            continue
        for space in ("global", "local") if "$space" in paragraph else ("",):
            text = "\n".join(instantiate(line, form, constants | {"space": space})
                             for line in lines if not line.lstrip().startswith(other))
            found.append(Definition(text, needs_images=tag == "@images"))
    return found


def shield(text: str) -> str:
    """Gives a function its attributes, and its variables a final underscore, so that -Dn=64 does it no harm.

    Without always_inline, the vectoriser of Intel's CPU runtime 2026.2 garbles some calls with three lanes.
    """
    if not HEAD.search(text):
        return text
    lines = [split_comment(line) for line in text.split("\n")]
    names = {name for code, _ in lines for name in DECLARED.findall(code)}
    variable = re.compile(rf"(?<![\w.])({'|'.join(sorted(names))})\b")
    text = "\n".join(variable.sub(r"\1_", code) + comment for code, comment in lines)
    return HEAD.sub("static inline __attribute__((overloadable, always_inline))\n", text)
