"""The overloads for vectors of the functions that work lane by lane. Each calls those for its two parts."""
from formats import Format

# Each width, with the lanes and widths of its parts.
PARTS = {"2": (("s0", ""), ("s1", "")), "3": (("s01", "2"), ("s2", "")), "4": (("s01", "2"), ("s23", "2")),
         "8": (("s0123", "4"), ("s4567", "4")), "16": (("s01234567", "8"), ("s89abcdef", "8"))}


def plain(name: str, parameters: list[str], width: str, form: Format) -> str:
    """A parameter is `x` for a vector, `n` for a vector of int, or `s` for a scalar."""
    vector = form.name + width
    types = {"x": vector, "n": "int" + width, "s": form.name}
    named = list(zip("abc", parameters))
    declared = ", ".join(f"{types[kind]} {letter}" for letter, kind in named)
    calls = (f"{name}({', '.join(letter if kind == 's' else f'{letter}.{lanes}' for letter, kind in named)})"
             for lanes, _ in PARTS[width])
    return f"{vector} {name}({declared}) {{ return ({vector})({', '.join(calls)}); }}"


def with_second_result(name: str, space: str, width: str, form: Format) -> str:
    vector = form.name + width
    (front, front_width), (back, back_width) = PARTS[width]
    return (f"{vector} {name}({vector} a, {space}{vector} *second) {{\n"
            f"  {form.name}{front_width} front;\n"
            f"  {form.name}{back_width} back;\n"
            f"  {vector} first = ({vector})({name}(a.{front}, &front), {name}(a.{back}, &back));\n"
            f"  *second = ({vector})(front, back);\n"
            "  return first;\n"
            "}")


def overloads(name: str, signatures: str, form: Format) -> list[str]:
    """The signatures are as in functions.tsv."""
    if signatures == "x,*x":
        return [with_second_result(name, space, width, form) for width in PARTS for space in ("", "global ", "local ")]
    return [plain(name, signature.split(","), width, form) for width in PARTS for signature in signatures.split()]
