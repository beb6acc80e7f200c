"""The overloads that keep code compiling where a host sets its types to halves or integers."""
from vectors import PARTS

ATTRIBUTES = "static inline __attribute__((overloadable, always_inline))"

EACH_WIDTH = """\
#define CLDRIFT_EACH_WIDTH(F, T) F(T) F(T##2) F(T##3) F(T##4) F(T##8) F(T##16)"""

DIVIDE_ANY = f"""\
// a / b for operands of any types. Each is evaluated once.
#define CLDRIFT_DIVIDE(a, b) cldrift_divide_any((__typeof__((a) / (b)))(a), (__typeof__((a) / (b)))(b))
#define CLDRIFT_AS_IS(T) {ATTRIBUTES} \\
  T cldrift_divide_any(T a_, T b_) {{ return a_ / b_; }}
#define CLDRIFT_ROUNDED(T) {ATTRIBUTES} \\
  T cldrift_divide_any(T a_, T b_) {{ return cldrift_divide(a_, b_); }}
CLDRIFT_EACH_WIDTH(CLDRIFT_AS_IS, char) CLDRIFT_EACH_WIDTH(CLDRIFT_AS_IS, uchar)
CLDRIFT_EACH_WIDTH(CLDRIFT_AS_IS, short) CLDRIFT_EACH_WIDTH(CLDRIFT_AS_IS, ushort)
CLDRIFT_EACH_WIDTH(CLDRIFT_AS_IS, int) CLDRIFT_EACH_WIDTH(CLDRIFT_AS_IS, uint)
CLDRIFT_EACH_WIDTH(CLDRIFT_AS_IS, long) CLDRIFT_EACH_WIDTH(CLDRIFT_AS_IS, ulong)
CLDRIFT_EACH_WIDTH(CLDRIFT_ROUNDED, float)
#ifdef cl_khr_fp64
CLDRIFT_EACH_WIDTH(CLDRIFT_ROUNDED, double)
#endif
#ifdef cl_khr_fp16
CLDRIFT_EACH_WIDTH(CLDRIFT_AS_IS, half)
#endif"""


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
