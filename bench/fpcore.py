"""Turns the loop-free benchmarks of FPBench whose precondition is a box into OpenCL kernels."""
import re
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

FUNCTIONS = "sqrt exp log sin cos tan atan pow fabs fmax fmin hypot atan2 asin acos cbrt".split()
CONSTANTS = {"PI": "M_PI", "E": "M_E"}


class Unsupported(Exception):
    pass


def parsed(text: str) -> list[Any]:
    stack: list[list[Any]] = [[]]
    for token in re.findall(r'"(?:[^"\\]|\\.)*"|;[^\n]*|[][()]|[^][()\s]+', text):
        if token in "([":
            stack.append([])
        elif token in ")]":
            stack[-2].append(stack.pop())
        elif not token.startswith(";"):
            stack[-1].append(token)
    return stack[0]


def number(token: Any) -> float:
    try:
        return float(Fraction(token))
    except (TypeError, ValueError) as error:
        raise Unsupported from error


def box_of(condition: list[Any], names: list[str]) -> dict[str, tuple[float, float]]:
    box = {}
    for part in condition[1:] if condition[0] == "and" else [condition]:
        if part[0] not in ("<", "<=") or len(part) != 4 or part[2] not in names:
            raise Unsupported
        box[part[2]] = number(part[1]), number(part[3])
    if len(box) != len(names):
        raise Unsupported
    return box


class Writer:
    def __init__(self, kind: str):
        self.kind = kind
        self.lines: list[str] = []

    def variable(self, value: str) -> str:
        self.lines.append(f"    {self.kind} t{len(self.lines)} = {value};\n")
        return f"t{len(self.lines) - 1}"

    def expression(self, tree: Any, scope: dict[str, str]) -> str:
        if isinstance(tree, str):
            return scope.get(tree) or f"(({self.kind}){CONSTANTS.get(tree) or repr(number(tree))})"
        if tree[0] in ("let", "let*"):
            inner = dict(scope)
            for name, value in tree[1]:
                inner[name] = self.variable(self.expression(value, inner if tree[0] == "let*" else scope))
            return self.expression(tree[2], inner)
        if tree[0] not in FUNCTIONS + list("+-*/"):
            raise Unsupported
        parts = [self.expression(part, scope) for part in tree[1:]]
        if tree[0] in FUNCTIONS:
            return f"{tree[0]}({', '.join(parts)})"
        return f"({f' {tree[0]} '.join(parts)})" if len(parts) > 1 else f"(-{parts[0]})"


def kernel_of(core: list[Any]) -> tuple[str, str]:
    names, properties = core[1], dict(zip(core[2:-1:2], core[3:-1:2]))
    if not names or not isinstance(names, list) or ":pre" not in properties:
        raise Unsupported
    writer = Writer("float" if properties.get(":precision") == "binary32" else "double")
    box = box_of(properties[":pre"], names)
    scope = {name: writer.variable(f"in{i}[get_global_id(0)]") for i, name in enumerate(names)}
    result = writer.expression(core[-1], scope)
    ranges = "".join(f"// cldrift: range in{i} [{box[name][0]}, {box[name][1]}]\n" for i, name in enumerate(names))
    arguments = "".join(f"global const {writer.kind} *in{i}, " for i in range(len(names)))
    return properties[":name"].strip('"'), (
        f"#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n{ranges}kernel void k({arguments}global {writer.kind} *out)\n"
        f"{{\n{''.join(writer.lines)}    out[get_global_id(0)] = {result};\n}}\n")


def kernels_in(folder: Path) -> Iterator[tuple[str, str]]:
    """The name and the source of each."""
    for path in sorted(folder.glob("*.fpcore")):
        for core in parsed(path.read_text()):
            try:
                yield kernel_of(core)
            except Unsupported:
                continue
