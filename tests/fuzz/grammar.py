"""What random kernels are made of.

Every index is masked and every loop is counted: only a dropped barrier or a shared index makes a kernel ill defined.
"""
from frame import IDENTITIES
from related import RELATED_LEAVES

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
        (6, "{identity}({real})"),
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
    "leaf": ["f0", "f1", "f2", "a", "b", "x[gid]"], "identity": list(IDENTITIES), "lane": list("xyzw"),
    "exact_unary": ["fabs", "floor", "rint", "trunc", "sign"], "mask": ["0", "-1", "1", "n", "(n - n)"],
    "exact_binary": ["fmin", "fmax", "min", "max", "copysign", "maxmag", "minmag", "fdim", "fmod", "nextafter"],
    "exact_sampler": ["to_edge", "to_border"], "inexact_sampler": ["linear", "repeating"],
    "member": ["u", "v", "w[0]", "w[1]"], "acquire": ["atomic_xchg(lock, 1) != 0", "atomic_cmpxchg(lock, 0, 1) != 0"],
    "group": ["work", "work", "sub"],
    "collective": ["reduce_add", "reduce_add", "reduce_min", "reduce_max", "scan_inclusive_add", "scan_exclusive_add",
                   "scan_inclusive_max", "scan_exclusive_min"],
    "barrier": ["barrier(CLK_LOCAL_MEM_FENCE);\n"] * 18 + ["", "barrier(CLK_GLOBAL_MEM_FENCE);\n"],
    "global_barrier": ["barrier(CLK_GLOBAL_MEM_FENCE);\n"] * 8 + ["", "barrier(CLK_LOCAL_MEM_FENCE);\n"],
}
# A kernel has each of these with some chance. They add to the forms above.
FEATURES = {
    "images": {
        "real": [(25, "(T)read_imagef(picture, {exact_sampler}, (int2)({int} & 7, {int} & 1)).{lane}",
                  "(T)read_imagef(picture, {exact_sampler}, (float2)((float){real}, 0.5f)).{lane}",
                  "(T)read_imagef(picture, (int2)(get_global_id(0), get_global_id(1))).{lane}",
                  "(T)read_imagef(volume, {exact_sampler}, (int4)({int} & 3, 1, lid, 0)).{lane}"),
                 (3, "(T)read_imagef(picture, {inexact_sampler}, (float2)((float){real}, 0.3f)).{lane}")],
        "int": [(4, "get_image_width(picture)", "read_imagei(labels, {exact_sampler}, (int2)({int}, 0)).{lane}")],
        "any": [(30, "write_imagef(canvas, (int2)(get_global_id(0), get_global_id(1)), "
                     "(float4)((float){real}, (float){var}, 0, 1));"),
                (4, "write_imagef(canvas, (int2)({int} & 1, 0), (float4)((float){real}));")]},
    "structs": {
        "real": [(25, "cells[{int} & 63].{member}", "given.{member}", "held.{member}", "records[gid].{member}",
                  "make_cell({real}, {real}).{member}")],
        "int": [(5, "cells[gid].tag", "((int)held.flag)", "given.tag")],
        "any": [(40, "held.{member} = {real};", "held.w[{int} & 1] = {real};", "held = cells[{int} & 63];",
                 "held = make_cell({real}, {real});", "records[gid] = held;", "records[gid].{member} = {real};",
                 "records[gid].tag = {int};", "records[gid] = make_cell({real}, {var});")]},
    "unions": {
        "real": [(20, "pun.real", "pun.real", "puns[gid].real")],
        "int": [(10, "((int)pun.bits)", "((int)pun.bytes[{int} & 1])", "((int)pun.bytes[sizeof(T) - 1])")],
        "any": [(50, "pun.real = {real};", "pun.real = {real};", "pun.bits = BITS({real});", "pun.bytes[0] = {int};",
                 "pun.bytes[sizeof(T) - 1] ^= 0x80;", "pun.bits &= ~(Bits)15;", "puns[gid] = pun;",
                 "puns[gid].real = {real};", "puns[gid].bits = BITS({real});")]},
    # One work-item of each group waits for the lock, since those of one group may run in lock step on a device.
    "locks": {
        "all": [(25, "if (lid == 0) {{\nwhile ({acquire}) {{}}\nmem_fence(CLK_GLOBAL_MEM_FENCE);\n{guardeds}"
                     "mem_fence(CLK_GLOBAL_MEM_FENCE);\natomic_xchg(lock, 0);\n}}")],
        "guarded": [(1, "total[0] += {real};", "total[0] = fmax(total[0], {real});", "{var} = total[0];",
                     "total[1] = {real};", "count[3] += {int} & 255;", "i{bit} = count[3]++;", "{any}")]},
}
# Kernels of these have no choice but contraction, and only through whatever stands between a product and a sum.
EXACT = {
    "real": [
        (12, "{identity}({leaf} * {leaf})", "{identity}({real} * {leaf})", "{identity}({real})"),
        (10, "{exact_unary}({product})", "{exact_binary}({product}, {operand})", "{exact_binary}({operand}, {product})",
         "ldexp({product}, {small})", "({test} ? {real} : {real})", "(-{real})", "((T)(float){product})",
         "FROM_BITS((Bits)(BITS({product}) {operator} {mask}))", "fma({leaf}, {leaf}, {operand})",
         "fma({product}, {number}, {operand})", "clamp({product}, {operand}, (T)INFINITY)",
         "{identity}({product} * {number})", "{identity}({product} / (T)4)", "own[{int} & 3]")],
    "product": [(2, "({leaf} * {leaf})"), (1, "{real}")],
    "operand": [(2, "{number}", "{leaf}"), (1, "((T)INFINITY)", "(-(T)INFINITY)", "((T)NAN)", "((T)-0.0f)")],
    "int": [(1, "(n & 3)", "(int)((uint){int} {operator} (uint){int})")],
    "test": [(3, "{int} {relation} {int}", "{leaf} {relation} {number}")],
}
LEAVES = {"real": ["f0", "f1", "f2", "a", "b", "x[gid]"], "int": ["i0", "i1", "n", "lid", "1", "7"],
          "test": ["n > 1", "f0 < f1", "lid == 0"], "vector": ["((T4)(f0))"],
          "any": ["f0 += f1;"], "all": ["f0 += f1;"], "shared": ["tile[lid] = ++stamp;"],
          "guarded": ["total[0] += f0;"], "product": ["(f0 * f1)", "(a * b)"], "operand": ["f1"]} | RELATED_LEAVES
