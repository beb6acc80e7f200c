"""All of a random kernel but its statements.

Variables are declared at the top, so any statement can be dropped. A name is declared only if the kernel uses it.
"""
import re

# Each returns its argument `p`.
IDENTITIES = {f"same_{name}": body for name, body in {
    "call": "return p;", "fmax": "return fmax(p, p);", "fmin": "return fmin(p, p);", "max": "return max(p, p);",
    "maxmag": "return maxmag(p, p);", "clamp": "return clamp(p, p, p);", "nan": "return fmin(p, (T)NAN);",
    "ldexp": "return ldexp(p, 0);", "next": "return nextafter(p, p);", "sign": "return copysign(p, p);",
    "magnitude": "return copysign(fabs(p), p);", "negated": "return -(-p);", "times": "return p * (T)1;",
    "over": "return p / (T)1;", "plus": "return p + (T)-0.0f;", "minus": "return p - (T)0;",
    "fma": "return fma(p, (T)1, (T)-0.0f);", "convert": "return CONVERT(p);",
    "or": "return FROM_BITS((Bits)(BITS(p) | 0));", "and": "return FROM_BITS((Bits)(BITS(p) & BITS(p)));",
    "shift": "return FROM_BITS((Bits)(BITS(p) >> 0));",
    "xor": "Bits key = get_local_id(0); return FROM_BITS((Bits)(BITS(p) ^ key ^ key));",
    "select": "return select(p, p, (Bits)get_local_id(0));", "bitselect": "return bitselect(p, (T)1, (T)0);",
    "branch": "return get_local_id(0) > 1 ? p : p;", "lane": "return ((T4)(0, p, 1, 2)).wzyx.z;",
    "loop": "T q = 0; for (int i = 0; i < 2; ++i) q = p; return q;", "volatile": "volatile T q = p; return q;",
    "array": "T q[2]; for (int i = 0; i < 2; ++i) q[i] = p; return q[1];",
    "struct": "return make_cell(p, 0).u;", "union": "Pun q = {p}, r; r.bits = q.bits; return r.real;",
    "bytes": "Pun q = {p}, r; for (int i = 0; i < sizeof(T); ++i) r.bytes[i] = q.bytes[i]; return r.real;",
}.items()}

# An entry of these three tables uses only those before it.
DECLARATIONS = {
    "T": "typedef TYPE T;", "T4": "typedef TYPE4 T4;", "Bits": "typedef INTEGER Bits;",
    "BITS": "#define BITS as_INTEGER", "FROM_BITS": "#define FROM_BITS as_TYPE",
    "CONVERT": "#define CONVERT convert_TYPE",
    "Cell": "typedef struct { T u; char flag; T v; int tag; T w[2]; } Cell;",
    "Pun": "typedef union { T real; Bits bits; uchar bytes[sizeof(T)]; } Pun;",
    "table": "constant T table[4] = {0.5f, -1.25f, 3.0f, 0.1f};",
    "to_edge": "constant sampler_t to_edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;",
    "to_border": "constant sampler_t to_border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;",
    "linear": "constant sampler_t linear = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;",
    "repeating": "constant sampler_t repeating = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;",
    "helper": "T helper(T p, T q) { return p * q; }",
    "make_cell": "Cell make_cell(T p, T q) { Cell cell = {p, 1, q, 2, {q, p}}; return cell; }",
} | {name: f"T {name}(T p) {{ {body} }}" for name, body in IDENTITIES.items()}
ARGUMENTS = {
    "x": "global const T *x", "y": "global const T *y", "a": "T a", "b": "T b", "n": "int n", "out": "global T *out",
    "aux": "global T *aux", "path": "global int *path", "count": "global int *count",
    "picture": "read_only image2d_t picture", "volume": "read_only image3d_t volume",
    "labels": "read_only image2d_t labels", "canvas": "write_only image2d_t canvas",
    "cells": "global const Cell *cells", "given": "Cell given", "records": "global Cell *records",
    "puns": "global Pun *puns", "lock": "volatile global int *lock", "total": "volatile global T *total"}
VARIABLES = {
    "tile": "local T tile[64];", "i0": "int i0 = n;", "i1": "int i1 = 2;", "exponent": "int exponent;",
    "j": "int j = 0;", "k": "int k = 0;", "stamp": "int stamp = 16 * gid;", "f0": "T f0 = x[gid];",
    "f1": "T f1 = y[gid];", "f2": "T f2 = a;", "spare": "T spare;", "own": "T own[4] = {a, b, 1, 2};",
    "held": "Cell held = {a, 0, b, 3, {1, 2}};", "pun": "Pun pun = {b};"}

# For each number of dimensions: the work-item's place in its group, that group's size, and ways to number it in
# the launch. Some of those give two work-items one number.
ROW = "get_global_id(1) * get_global_size(0) + get_global_id(0)"
GROUP = "get_group_id(1) * get_num_groups(0) + get_group_id(0)"
IDS = {
    1: ("get_local_id(0)", "get_local_size(0)", ["get_global_id(0)"]),
    2: ("get_local_id(1) * get_local_size(0) + get_local_id(0)", "get_local_size(0) * get_local_size(1)",
        [f"({GROUP}) * size + lid"] * 4 + [ROW] * 4
        + ["get_global_id(0)", "get_global_id(0) + get_global_id(1)", "get_global_id(1) * (n & 7) + get_global_id(0)"]),
    3: ("(get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0)",
        "get_local_size(0) * get_local_size(1) * get_local_size(2)",
        [f"(get_group_id(2) * get_num_groups(1) * get_num_groups(0) + {GROUP}) * size + lid"] * 4
        + [f"get_global_id(2) * get_global_size(1) * get_global_size(0) + {ROW}"] * 4 + [ROW])}
LOCAL_SIZES = {1: ["4", "8"], 2: ["2x2", "4x2", "1x4"], 3: ["2x2x2", "2x1x2"]}
GLOBAL_SIZES = {1: "16", 2: "4x4", 3: "4x2x2"}
TYPES = {"float": ("int", None), "double": ("long", "fp64"), "half": ("short", "fp16")}
FILE_SCOPE = re.compile(rf"\b(fuzz|{'|'.join(DECLARATIONS)})\b")


def used_from(table, names):
    """The entries that these names need. Adds the names that those need in turn."""
    texts = []
    for name in reversed(table):
        if name in names:
            texts.insert(0, table[name])
            names.update(re.findall(r"\w+", table[name]))
    return texts


def source_of(type, pragmas, notes, ids, statements):
    names = set(re.findall(r"\w+", ids + statements))
    variables, arguments, declarations = (used_from(table, names) for table in (VARIABLES, ARGUMENTS, DECLARATIONS))
    integer, extension = TYPES[type]
    heads = [f"#pragma OPENCL EXTENSION cl_khr_{extension} : enable"] * bool(extension) + pragmas
    heads += [text.replace("TYPE", type).replace("INTEGER", integer) for text in declarations]
    notes = [f"// cldrift: {note}" for note in notes
             if not note.startswith(("range", "format")) or re.split("[ .]", note)[1] in names]
    signature = f"kernel void fuzz({', '.join(arguments)})"
    return "\n".join([*heads, signature, "{", *notes, ids, *variables, statements, "}\n"])


def with_suffix(source, suffix):
    """Renames the kernel and all else at file scope, so that many kernels can be one program."""
    return FILE_SCOPE.sub(rf"\1_{suffix}", source)
