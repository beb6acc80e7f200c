"""The overloads that keep code compiling where a host sets its types to halves or integers."""
from vectors import PARTS

ATTRIBUTES = "static inline __attribute__((overloadable, always_inline))"


def for_each_type(as_built_in: str, portable: str) -> str:
    """Uses the first macro for integers and halves, and the second for floats and doubles."""
    lines = [f"CLDRIFT_EACH_WIDTH({as_built_in}, {name}) CLDRIFT_EACH_WIDTH({as_built_in}, u{name})"
             for name in ("char", "short", "int", "long")]
    return "\n".join([*lines, f"CLDRIFT_EACH_WIDTH({portable}, float)",
                      "#ifdef cl_khr_fp64", f"CLDRIFT_EACH_WIDTH({portable}, double)", "#endif",
                      "#ifdef cl_khr_fp16", f"CLDRIFT_EACH_WIDTH({as_built_in}, half)", "#endif"])


EACH_WIDTH = """\
#define CLDRIFT_EACH_WIDTH(F, T) F(T) F(T##2) F(T##3) F(T##4) F(T##8) F(T##16)"""

DIVIDE_ANY = f"""\
// a / b for operands of any types. Each is evaluated once.
#define CLDRIFT_DIVIDE(a, b) cldrift_divide_any((__typeof__((a) / (b)))(a), (__typeof__((a) / (b)))(b))
#define CLDRIFT_AS_IS(T) {ATTRIBUTES} \\
  T cldrift_divide_any(T a_, T b_) {{ return a_ / b_; }}
#define CLDRIFT_ROUNDED(T) {ATTRIBUTES} \\
  T cldrift_divide_any(T a_, T b_) {{ return cldrift_divide(a_, b_); }}
{for_each_type("CLDRIFT_AS_IS", "CLDRIFT_ROUNDED")}"""

LIMITS = f"""\
// min, max and clamp for any type. Those of floats are defined for every argument.
#define CLDRIFT_LIMITS(T, MIN, MAX) \\
  {ATTRIBUTES} T cldrift_min(T a_, T b_) {{ return MIN(a_, b_); }} \\
  {ATTRIBUTES} T cldrift_max(T a_, T b_) {{ return MAX(a_, b_); }} \\
  {ATTRIBUTES} \\
  T cldrift_clamp(T a_, T b_, T c_) {{ return MIN(MAX(a_, b_), c_); }}
#define CLDRIFT_OWN_LIMITS(T) CLDRIFT_LIMITS(T, min, max)
#define CLDRIFT_ORDERED_LIMITS(T) CLDRIFT_LIMITS(T, cldrift_fmin, cldrift_fmax)
{for_each_type("CLDRIFT_OWN_LIMITS", "CLDRIFT_ORDERED_LIMITS")}"""


def for_half(row: dict[str, str]) -> list[str]:
    """The overloads of one row of functions.tsv, each of which calls the built-in."""
    texts = []
    for width in row["widths"].split():
        lanes = width if width in PARTS else ""
        result = "half" if row["evaluation"] in ("of_one", "of_two") else "half" + lanes
        signatures = row["parameters"].split()
        for signature in signatures if lanes else signatures[:1]:
            for space in ("", "global ", "local ") if "*" in signature else ("",):
                types = {"x": f"half{lanes} ", "s": "half ", "n": f"int{lanes} ", "*x": f"{space}half{lanes} *"}
                named = list(zip("abc", signature.split(",")))
                declared = ", ".join(f"{types[kind]}{letter}_" for letter, kind in named)
                call = f"{row['replaces']}({', '.join(letter + '_' for letter, _ in named)})"
                texts.append(f"{ATTRIBUTES} {result} {row['name']}({declared}) {{ return {call}; }}")
    return texts
