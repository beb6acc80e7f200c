"""Random kernels, as trees in which any subtree can give way to a smaller one of its kind.

All kernels have one signature, and declare their variables at the top, so any statement can be dropped. Every index is
masked and every loop is counted: only a dropped barrier or a shared index makes a kernel ill defined.
"""
import random
from dataclasses import dataclass
from string import Formatter

UNARY = """sqrt sqrt sqrt fabs fabs floor ceil rint round trunc sign rsqrt cbrt degrees radians exp exp2 exp10 expm1 log
log2 log10 log1p sin cos tan sinpi cospi tanpi asin acos atan asinpi acospi atanpi sinh cosh tanh asinh acosh atanh erf
erfc tgamma lgamma logb length normalize""".split()
BINARY = """fmin fmax fmin fmax min max copysign step fdim maxmag minmag fmod remainder nextafter hypot pow powr atan2
atan2pi distance dot""".split()
SINGLE_ONLY = """native_sqrt native_exp native_sin half_sqrt half_rsqrt half_exp half_log half_cos half_recip
fast_length""".split()
NUMBERS = "0.0 -0.0 1.0 1.0 -1.0 2.0 0.5 0.25 3.0 0.1 -0.7 1.5 10.0 255.0 0.001 4096.0".split()
RANGES = ["[0, 1]", "[1, 2]", "[-1, 1]", "[0.5, 0.75]", "[-3, -2]", "[0.001, 100]", "[1, 1.001]", "[-10, 10]", "[2, 8]",
          "[0.1, 0.9]", "[100, 1000]", "[-0.01, 0]", "3", "0.1", "[1e-4, 1e-3]"]
WIDE_RANGES = ["[1e18, 1e20]", "[-3e38, 3e38]", "[1e-39, 1e-36]", "[1e-22, 1e-18]", "[8388600, 16777300]"]
OPTIONS = {"-cl-mad-enable": 0.08, "-cl-no-signed-zeros": 0.08, "-cl-finite-math-only": 0.06,
           "-cl-unsafe-math-optimizations": 0.06, "-cl-fast-relaxed-math": 0.08, "-cl-denorms-are-zero": 0.05,
           "-cl-fp32-correctly-rounded-divide-sqrt": 0.3}

# A field names the kind of subtree that fills it. `any` is a statement, and `all` one that the whole group reaches.
FORMS = {
    "real": [
        (30, "({real} + {real})", "({real} - {real})", "({real} * {real})"),
        (12, "({real} * {real} + {real})", "({real} - {real} * {real})", "({real} / {real})", "(-{real})"),
        (4, "({var} * {var} - {var} * {var})", "({real} * {number})", "({real} / {number})", "({number} / {real})"),
        (1, "((T)({real} * 0.1))", "((T)({real} + 0.3 * {real}))", "((T)({real} / 3.0))"),
        (14, "{unary}({real})"),
        (7, "{binary}({real}, {real})"),
        (5, "fma({real}, {real}, {real})", "mad({real}, {real}, {real})", "clamp({real}, {real}, {real})",
         "mix({real}, {real}, (T)0.25f)", "smoothstep((T)-1, (T)4, {real})", "clamp({real}, (T)0, (T)1)"),
        (6, "({test} ? {real} : {real})", "(f0 < f1 ? f0 : f1)", "((T){int})", "((T)(uint){int})",
         "((T)((long){int} * {int}))", "((T)convert_float_rtz({int}))", "((T)convert_float_rtp({real}))",
         "((T)as_float(as_int((float){real}) & 0xfffff000))", "select({vector}, {vector}, {vector} < (T)1).w"),
        (3, "pown({real}, {small})", "ldexp({real}, {small})", "rootn({real}, 3)", "fract({real}, &spare)",
         "modf({real}, &spare)", "frexp({real}, &exponent)", "helper({real}, {real})", "((T)(float){real})"),
        (3, "dot({vector}, {vector})", "length({vector})", "normalize({vector}).y", "distance({vector}, {vector})",
         "cross({vector}, {vector}).x", "({vector} * {vector} + {vector}).z"),
        (3, "own[{int} & 3]", "x[{int} & 63]", "table[{int} & 3]")],
    "vector": [(1, "(T4)({real}, {var}, {var}, {number})", "vload4(gid & 15, x)")],
    "int": [
        (10, "(int)((uint){int} {operator} (uint){int})"),
        (3, "({int} >> {small})", "({int} / 3)", "({int} % 5)", "(int)((uint){int} >> 28)", "(int)((uint){int} << 3)",
         "min({int}, {int})", "max({int}, {int})", "((int)(char){int})", "((int)(ushort){int})", "(int)abs({int})"),
        (3, "mul_hi({int}, {int})", "add_sat({int}, {int})", "hadd({int}, {int})", "rotate({int}, {int})", "clz({int})",
         "popcount({int})", "({int} >> {int})", "({int} / (({int} & 7) + 1))", "(int)((uint){int} % ({int} | 1u))",
         "(int)(((long){int} * {int}) >> 20)", "((int)convert_char_sat({int}))", "({test} ? {int} : {int})"),
        (8, "((int)(uint){real})", "((int)convert_long_sat_rtp({real}))", "((int){real})",
         "convert_int_sat({real})", "convert_int_sat_rte({real})", "convert_int_rtn({real})",
         "((int)convert_uchar_sat({real}))", "((int)({test}))"),
        (1, "ilogb({real})", "signbit({real})", "((int)BITS({real}))")],
    "test": [
        (14, "{real} {relation} {real}", "{real} {relation} {number}"),
        (5, "{int} {relation} {int}", "lid {relation} {small}", "(uint){int} {relation} (uint){int}"),
        (3, "({test} && {test})", "({test} || {test})", "!({test})"),
        (1, "isnan({real})", "isinf({real})", "isfinite({real})", "isnormal({real})")],
    "any": [
        (20, "{var} = {real};", "{var} = {real};", "{var} += {real};", "{var} = {var} * {number} + {real};",
         "{var} = {var} * (T)0.5f + {real};"),
        (3, "i{bit} = {int};", "own[{int} & 3] = {real};", "aux[gid] = {real};", "aux[gid] += {real};"),
        (7, "if ({test}) {{\n{anys}}}", "if ({test}) {{\n{anys}}} else {{\n{anys}}}",
         "if ({test}) {{\npath[gid] ^= {mark};\n}}", "if ({var} {relation} b) {var} = b;"),
        (4, "for (int j = 0; j < {trips}; ++j) {{\n{anys}}}",
         "for (int j = 0; j < {trips}; ++j) {{\n{var} += x[(gid + j) & 63] * {real};\n}}",
         "for (int j = 0; j < 6 && {test}; ++j) {{\n{anys}path[gid] += 1;\n}}",
         "for (int j = 0; j < {trips}; ++j) {{\n{anys}if ({test}) break;\n{anys}}}"),
        (2, "{{\n#pragma OPENCL FP_CONTRACT {switch}\n{anys}}}"),
        (1, "switch ({int} & 3) {{\ncase 0:;\n{anys}case 1:;\n{anys}break;\ndefault:;\n{anys}}}",
         "for (int j = 0; j < {trips}; ++j) {{\nif ({test}) continue;\n{anys}}}",
         "for (T t = 0; t < (T)1; t += (T)0.1f * (T)1.5f) {{\n{anys}}}")],
    # Accesses and barriers in any order, for the proof that there is no race.
    "shared": [
        (8, "{array}[{place}] = ++stamp;", "{var} += {array}[{place}];", "{array}[lid] = ++stamp;",
         "if ({who}) {array}[{place}] = ++stamp;", "if ({who}) {var} += {array}[{place}];"),
        (7, "{fence}", "{shared}\n{fence}", "{fence}{shared}", "{fence}{shared}\n{fence}"),
        (5, "for (int j = 0; j < {even_trips}; ++j) {{\n{shareds}{fence}{shareds}}}",
         "for (int j = size / 2; j > 0; j /= 2) {{\n{shareds}{fence}}}",
         "for (int j = 1; j < size; j *= 2) {{\n{fence}{shareds}}}",
         "for (int j = lid; j < 32; j += size) {array}[j & (size - 1)] = ++stamp;",
         "for (int k = 0; k < {even_trips}; ++k) {{\n{shareds}}}", "if (j {relation} {small}) {{\n{shareds}}}",
         "if (n {relation} {small}) {{\n{shareds}}} else {{\n{shareds}}}")],
    "all": [
        (6, "{any}"),
        (5, "tile[lid] = {real};\n{barrier}{var} = tile[{peer}];\n{barrier}",
         "tile[lid] = {real};\n{barrier}if ({test}) {{\ntile[lid] = {real};\n}}\n{barrier}"
            "{var} += tile[{peer}];\n{barrier}",
         "aux[gid] = {real};\n{global_barrier}{var} = aux[gid - lid + {peer}];\n{global_barrier}"),
        (5, "tile[lid] = {real};\n{barrier}for (int s = size / 2; s > 0; s /= 2) {{\n"
            "if (lid < s) tile[lid] += tile[lid + s];\n{barrier}}}\n{var} = tile[0];\n{barrier}",
         "tile[lid] = {real};\n{barrier}for (int s = 1; s < size; s *= 2) {{\nT t = lid >= s ? tile[lid - s] : 0;\n"
            "{barrier}tile[lid] += t;\n{barrier}}}\n{var} = tile[lid];\n{barrier}",
         "tile[lid] = {real};\n{barrier}for (int s = 0; s < size; ++s) {var} += tile[s];\n{barrier}"),
        (3, "for (int j = 0; j < {even_trips}; ++j) {{\n{alls}}}", "if (n {relation} {small}) {{\n{alls}}}",
         "for (int j = 0; j < {even_trips}; ++j) {{\ntile[(j & 1) * 32 + lid] = {real};\n{barrier}"
            "{var} = tile[(j & 1) * 32 + {peer}];\n}}\n{barrier}"),
        (1, "atomic_{atomic}(&count[{int} & 1], {int});", "i{bit} = atomic_{atomic}(&count[0], {int});",
         "atomic_{atomic}(&count[gid - lid], {int});\n{global_barrier}i{bit} = count[gid - lid];\n{global_barrier}")],
}
# These need OpenCL C 2.0, and functions that neither PoCL 3 nor NVIDIA has.
COLLECTIVES = (6, "{var} = {group}_group_{collective}({real});", "i{bit} = {group}_group_{collective}({int});",
               "{var} = {group}_group_broadcast({real}, 0);",
               "for (int old = count[2], seen; (seen = atomic_cmpxchg(&count[2], old, "
               "as_int(as_float(old) + (float)f0))) != old;) old = seen;")
WORDS = {
    "var": ["f0", "f1", "f2"], "bit": ["0", "1"], "small": ["0", "1", "2", "3", "5"], "mark": ["16", "32", "64", "128"],
    "relation": ["<", "<", "<=", ">", ">", ">=", "==", "!="], "operator": list("+-*&|^"), "switch": ["ON", "OFF"],
    "trips": ["2", "3", "7", "(n & 7)", "n", "n", "(lid & 3)"], "even_trips": ["2", "3", "(n & 3)"], "binary": BINARY,
    "peer": ["((lid + 1) & (size - 1))", "(size - 1 - lid)", "0", "lid", "(lid / 2)"],
    "number": [f"((T){number}f)" for number in NUMBERS], "atomic": ["add", "add", "sub", "min", "max", "xchg", "xor"],
    "array": ["tile", "tile", "(aux + gid - lid)"],
    "place": ["lid", "lid", "0", "(lid + j) & (size - 1)", "(lid ^ k) & (size - 1)", "size - 1 - lid", "lid / 2",
              "(lid + n) & (size - 1)", "(j & 1) == 0 ? lid : size - 1 - lid"],
    "who": ["lid == 0", "lid < j", "lid >= j", "lid == j", "lid == k", "(lid & 1) == 0", "gid == 0"],
    "fence": ["barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n"] * 6 + ["barrier(CLK_LOCAL_MEM_FENCE);\n"],
    "group": ["work", "work", "sub"],
    "collective": ["reduce_add", "reduce_add", "reduce_min", "reduce_max", "scan_inclusive_add", "scan_exclusive_add",
                   "scan_inclusive_max", "scan_exclusive_min"],
    "barrier": ["barrier(CLK_LOCAL_MEM_FENCE);\n"] * 18 + ["", "barrier(CLK_GLOBAL_MEM_FENCE);\n"],
    "global_barrier": ["barrier(CLK_GLOBAL_MEM_FENCE);\n"] * 8 + ["", "barrier(CLK_LOCAL_MEM_FENCE);\n"],
}
LEAVES = {"real": ["f0", "f1", "f2", "a", "b", "x[gid]"], "int": ["i0", "i1", "n", "lid", "1", "7"],
          "test": ["n > 1", "f0 < f1", "lid == 0"], "vector": ["((T4)(f0))"],
          "any": ["f0 += f1;"], "all": ["f0 += f1;"], "shared": ["tile[lid] = ++stamp;"]}
FRAME = """{heads}typedef {type} T;
typedef {type}4 T4;
#define BITS as_{bits}
constant T table[4] = {{0.5f, -1.25f, 3.0f, 0.1f}};
T helper(T p, T q) {{ return p * q; }}
kernel void fuzz(global const T *x, global const T *y, T a, T b, int n,
                 global T *out, global T *aux, global int *path, global int *count)
{{
{notes}local T tile[64];
int gid = get_global_id(0), lid = get_local_id(0), size = get_local_size(0), i0 = n, i1 = 2, exponent;
int j = 0, k = 0, stamp = 16 * gid;
T f0 = x[gid], f1 = y[gid], f2 = a, spare, own[4] = {{a, b, 1, 2}};
{body}out[gid] = {result};
}}
"""


@dataclass(frozen=True)
class Node:
    """`text` has a `{}` for each child. A list, of the kind "lines", has any number of them."""
    kind: str
    text: str = ""
    children: tuple = ()

    def __str__(self):
        if self.kind == "lines":
            return "".join(f"{child}".rstrip("\n") + "\n" for child in self.children)
        return self.text.format(*self.children)


def lines(texts):
    return Node("lines", "", tuple(Node("line", text) for text in texts))


class Generator:
    def __init__(self, seed, portable):
        self.random = random.Random(seed)
        self.type = self.random.choices(["float", "double", "half"], [80, 14, 0 if portable else 6])[0]
        self.is_modern = not portable and self.random.random() < 0.3
        self.forms = FORMS | {"all": FORMS["all"] + [COLLECTIVES] * self.is_modern}
        self.words = WORDS | {"unary": UNARY + SINGLE_ONLY * (self.type == "float")}

    def chance(self, share):
        return self.random.random() < share

    def node(self, kind, depth):
        if kind in self.words:
            return Node(kind, self.random.choice(self.words[kind]))
        if kind in ("anys", "alls", "shareds"):
            return Node("lines", "", tuple(self.node(kind[:-1], depth) for _ in range(self.random.randint(1, 2))))
        if depth <= 0 or (kind in ("real", "int") and self.chance(0.25)):
            is_number = kind == "real" and self.chance(0.2)
            return Node(kind, self.random.choice(WORDS["number"] if is_number else LEAVES[kind]))
        group = self.random.choices(self.forms[kind], [forms[0] for forms in self.forms[kind]])[0]
        text, children = "", []
        for literal, field, _, _ in Formatter().parse(self.random.choice(group[1:])):
            text += literal.replace("{", "{{").replace("}", "}}") + ("{}" if field else "")
            if field:
                children.append(self.node(field, depth if field in ("any", "test") and field != kind else depth - 1))
        return Node(kind, text, tuple(children))

    def notes(self):
        ranges = RANGES + WIDE_RANGES * (self.type != "half" and self.chance(0.2))
        share = self.random.choice([0, 0.8, 1, 1, 1, 1])
        notes = [f"range {name} {self.random.choice(ranges)}" for name in "xyab" if self.chance(share)]
        choices = [(0.6, ["range n [0, 9]", "range n 3", "range n [-5, 300]"]), (0.6, ["local-size 4", "local-size 8"]),
                   (0.15, ["global-size 16"]), (0.3, ["range aux [0, 1]"]),
                   (0.4, ["tolerance abs:1e-3", "tolerance abs:1e-6", "tolerance rel:1e-6", "tolerance rel:3e-7",
                          "tolerance ulp:1", "tolerance ulp:4", "tolerance ulp:16"])]
        return [f"// cldrift: {note}" for note in notes + [self.random.choice(some) for odds, some in choices
                                                           if self.chance(odds)]]

    def kernel(self, for_races):
        options = [option for option, share in OPTIONS.items() if self.chance(share)]
        options += ["-cl-std=CL2.0"] * self.is_modern
        extension = {"float": [], "double": ["fp64"], "half": ["fp16"]}[self.type]
        pragmas = ["#pragma OPENCL FP_CONTRACT OFF"] * self.chance(0.35)
        kind = "shared" if for_races else self.random.choices(["all", "any"], [35, 65])[0]
        body = tuple(self.node(kind, self.random.randint(2, 3)) for _ in range(self.random.randint(for_races, 4)))
        result = Node("real", "({} + f0)", (self.node("real", 1),)) if body else self.node("real", 3)
        parts = lines(options), lines(pragmas), lines(self.notes()), Node("lines", "", body), result
        return Kernel(self.type, "".join(f"#pragma OPENCL EXTENSION cl_khr_{name} : enable\n" for name in extension),
                      Node("kernel", "", parts))


@dataclass(frozen=True)
class Kernel:
    type: str
    extension: str
    tree: Node

    @property
    def options(self):
        return str(self.tree.children[0]).split()

    @property
    def source(self):
        _, pragmas, notes, body, result = self.tree.children
        return FRAME.format(heads=f"{self.extension}{pragmas}", notes=notes, body=body, result=result, type=self.type,
                            bits={"float": "int", "double": "long", "half": "short"}[self.type])


def generate(seed, portable=False, for_races=False):
    """A portable kernel is in OpenCL C 1.2, and has no half."""
    return Generator(seed, portable).kernel(for_races)


def descendants(node):
    for child in node.children:
        yield child
        yield from descendants(child)


def smaller(node):
    """Trees with one part dropped or replaced, the largest cuts first."""
    if node.kind == "lines":
        yield from (Node("lines", "", node.children[:i] + node.children[i + 1:]) for i in range(len(node.children)))
    elif node.children and node.kind in LEAVES:
        yield from (Node(node.kind, leaf) for leaf in LEAVES[node.kind][:2])
        yield from (part for part in descendants(node) if part.kind in (node.kind, node.kind.replace("all", "any")))
    for i, child in enumerate(node.children):
        for other in smaller(child):
            yield Node(node.kind, node.text, node.children[:i] + (other,) + node.children[i + 1:])


def shrink(kernel, still_fails):
    """A kernel that fails, and that no single cut leaves failing."""
    tried = set()
    while True:
        for tree in smaller(kernel.tree):
            candidate = Kernel(kernel.type, kernel.extension, tree)
            if candidate not in tried and still_fails(candidate):
                kernel = candidate
                break
            tried.add(candidate)
        else:
            return kernel
