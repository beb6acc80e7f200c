"""Kernels for the rules that relate values: recurrences, quotients, limits, bits, tables, and arms that meet.

Each form has near misses, by a number or an operator that is drawn. Values are made noisy by cancelling, so that
decisions flip often and gaps come near their bounds.
"""

RELATED_RANGES = ["[0, 1]", "[0, 1]", "[1, 2]", "[-1, 1]", "[0.5, 0.75]", "[0.1, 0.9]", "[0.5, 2]", "[0.01, 0.5]",
                  "[0, 0.4]", "[-3, -2]", "[2, 8]", "0.5", "[0.499, 0.501]", "[-0.001, 0.001]"]
RELATED_NOTES = [(1, ["range n [0, 9]", "range n [17, 24]", "range n 40", "range n [-5, 60]", "range n [1, 100000]"]),
                 (0.1, ["assume local-size.x <= 8", "assume global-size.x <= 16", "assume global-offset.x == 0"]),
                 (0.1, ["assume global-offset.x <= 2", "assume global-offset.x % 2 == 0"]),
                 (0.9, ["range aux [0, 1]", "range aux [1, 2]"]),
                 (0.7, ["tolerance abs:1e-2", "tolerance abs:1e-3", "tolerance abs:1e-4", "tolerance abs:1e-6",
                        "tolerance abs:2", "tolerance rel:1e-3", "tolerance rel:1e-5"])]

RELATED = {
    "real": [
        (10, "({real} {plus} {real})", "({real} * {real})", "({var} * {leaf} + {leaf})", "{noisy}", "{noisy}"),
        (4, "({var} + {weight} * ({leaf} - {var}))", "((1 - a) * {var} + a * {real})", "({var} - {var} * {weight})",
         "mad({var}, {weight}, {real})", "fma({var}, {var}, -{var})", "mix({var}, {leaf}, (T)0.25f)",
         "((T)({var} * 0.3 + {var}))"),
        (4, "({var} / ({var} + {var} + {tiny}))", "({var} / sqrt({var} * {var} + {var} * {var} + {tiny}))",
         "({var} * rsqrt({var} * {var} + {tiny}) * {leaf})",
         "(({var} - {var}) / (fmax(f0, f1) - fmin(f0, f1) + {tiny}))",
         "(f0 / length((T4)(f0, f1, {tiny}, 0)))", "(f1 / sqrt(dot((T4)(f0, f1, 1, 0), (T4)(f0, f1, 1, 0))))",
         "((f0 * a + f1 * b) / (a + b))", "({real} / (fabs({real}) + {tiny}))"),
        (4, "{smooth}({real})", "pow(fabs({real}), {number})", "{limit}({real}, {real})", "clamp({real}, (T)0, (T)1)"),
        (5, "({var} {relation} {edge} ? {real} : {real})", "({var} > 0 ? {var} * a : {var} * b)",
         "(f0 {relation} f1 ? f0 : f1)", "(f0 - f1 {relation} 0 ? f0 * b : f1 * b)",
         "(fabs(f0) < a ? f0 : f0 > 0 ? a : -a)",
         "(f0 < (T)0.5f ? 2 * f0 * f0 : 1 - 2 * (1 - f0) * (1 - f0))", "(f1 > (T)0.5f ? sqrt(f1 - (T)0.5f) : 0)"),
        (3, "({real} / {count})", "({count} != 0 ? {real} / {count} : {leaf})", "({var} / {count} * {var} + {leaf})",
         "{limit}({noisy} / {count}, {var})", "clamp({var} / {count}, (T)-1, (T)1)", "(i0 != 0 ? {real} / i0 : 0)",
         "fma({var} / {count}, {noisy}, {var} / {count})"),
        (3, "{limit}({var} * {leaf} + {leaf} / (fabs({var} - {edge}) + {tiny}), {edge})",
         "clamp({weight} * ({leaf} / (fabs({var}) + {tiny})) - {noisy}, (T)-2, (T)2)",
         "exp({weight} * f0 * f0 * {large})", "exp(-f1 * f1 / {tiny})", "({weight} * f0 * f1)",
         "(f0 / sqrt(pow(f0, 2) + pow(f1, {power}) + {tiny}))", "((T)0 {plus} {var} * {var})"),
        (3, "FROM_BITS((Bits)(BITS((T)1) + {scaled}))",
         "FROM_BITS((Bits)(BITS((T)3) - (BITS(fabs({real}) + 1) >> {shift})))",
         "((T)(BITS(fabs({real}) + {tiny}) - BITS((T)1)) / {large})", "((T){scaled} / {large})"),
        (1, "x[{int} & 63]", "aux[gid]", "own[{int} & 3]", "((T){int})")],
    "noisy": [(1, "(({var} * {leaf} + {large}) - {large})", "((x[gid] / {leaf} + {large}) - {large})",
               "(({var} * {large} + {leaf} * {large}) / {large})",
               "(exp({var} / 8) * {large} - {large} * exp({var} / 8) + {var})")],
    "count": [(1, "((T)(n & 3))", "((T)i0)", "((T)(gid & 3) - 1)", "((T)j)", "(a - b)", "floor(a)", "((T)(int)f1)",
               "((T)0 * a)", "((T)(n - j))")],
    "scaled": [(3, "(int)({real} * {large})", "convert_{narrow}_sat_rte({noisy} * {large})"),
               (2, "({scaled} {plus} {scaled})", "{order}((int){scaled}, {cells})", "({scaled} >> {shift})",
                "({narrow}){scaled}", "(uint){scaled}")],
    "cell": [(2, "min((int)spare, i1 - {margin})", "min(max((int){whole}(spare), {bit}), i1 - {margin})"),
             (1, "(int){whole}(spare)", "max((int)spare - {bit}, 1)", "(int)min((uint)spare, (uint)(i1 - {margin}))")],
    "place": [(1, "clamp({noisy} * {cells}, (T)0, (T)i1 - {margin})", "clamp({var}, (T)0, (T)1) * (T)(i1 - {margin})",
               "fmin(fabs({noisy}) * {cells}, (T)(i1 - 1))", "fabs({noisy}) * {cells}")],
    "triangle": [(3, "(1 - f0) * x[0] + (f0 - f1) * x[1] + f1 * x[3]"),
                 (1, "(1 - f0) * x[0] + (f0 - f1) * x[2] + f1 * x[{bit} + 3]")],
    "int": [(1, "j", "(gid + j)", "(int)({var} * 4)", "({int} + 1)", "i0", "k")],
    "test": [(6, "{var} {relation} {edge}", "{var} {relation} {var}", "fabs({var} - {leaf}) < {weight}",
              "{real} {relation} {edge}"),
             (2, "j {relation} n", "j + {bit} {relation} n - {bit}", "(uint)i0 {relation} (uint)n", "i0 != {bit}"),
             (2, "({test} && {test})", "({test} || {test})", "(({test}) != ({test}))", "(j & 1)", "n > 3")],
    "step": [
        (6, "{var} += {term};", "{var} -= {term};", "f0 += {term};", "f0 += f1 * {weight};", "aux[gid] += {term};",
         "own[{int} & 3] += {term};", "own[j & 3] = own[(j + 1) & 3] * {weight} + {term};"),
        (5, "f0 += {weight} * ({term} - f0);", "f0 = {weight} * f0 + {term};", "f0 = (1 - a) * f0 + a * {term};",
         "f1 -= {weight} * f0;\nf0 += {weight} * f1;", "f1 -= a * f0;\nf0 += a * f1;", "f0 *= 1 + {weight} / 16;",
         "spare = f0;\nf0 = {number} * f0 - {weight} * f1 + {term};\nf1 = spare;",
         "f0 = {limit}(f0 + {term}, f1 + {term});",
         "f0 = (T)0.5f * (f0 + b / f0);"),
        (3, "spare = {positive};\nf0 += spare * {term};\nf1 += spare;",
         "spare = {positive};\nf0 += {term};\nf1 += spare;"),
        (3, "if ({test}) {{\n{steps}}}", "if ({test}) {{\n{steps}}} else {{\n{steps}}}", "if ({test}) {leave};",
         "spare = {noisy};\nif (spare < {edge}) f0 += ({edge} - spare) * {term};"),
        (2, "spare = {term} - f1;\nf2 = f0 + spare;\nf1 = (f2 - f0) {plus} spare;\nf0 = f2;", "f1 += 1;",
         "f2 = f0 / f1;", "f0 += f0;", "own[2 * (j & 1)] += {term};\nown[2 * (j & 1) + 1] = {term};"),
        (2, "for (int k = {first}; k < {trips}; ++k) {{\n{steps}}}"), (1, "{any}")],
    "term": [(3, "x[(gid + j) & 63] * y[j & 63]", "x[j & 63]", "{leaf} * {leaf}", "{noisy}"), (1, "{real}")],
    "positive": [(1, "exp(-{term})", "(y[j & 63] * y[j & 63] + {tiny})", "(1 / (fabs({term}) + {tiny}))", "{term}")],
    "any": [
        (6, "{var} = {real};", "{var} = {noisy};"),
        (9, "{loop} {{\n{steps}}}", "{loop} {{\n{steps}}}\nf2 = f0 / f1;",
         "f0 = f1 = 0;\n{loop} {{\n{steps}}}\nf0 /= f1 + {tiny};",
         "f0 = 0;\nf1 = {tiny};\n{loop} {{\n{steps}}}\nf0 /= f1;", "j = 0;\ndo {{\n{steps}}} while (++j < n);",
         "for (int j = 0; j < 4; ++j) own[j] = own[j] * {number} + {term};",
         "if (gid == 0) for (int j = 0; j < n; ++j) total[j] = total[j] * {weight} + total[j + {bit}];",
         "for (int j = 0; j < 40 && fabs(f0 * f0 - b) > (T)1e-3f; ++j) f0 = (T)0.5f * (f0 + b / f0);"),
        (5, "if ({test}) {{\n{anys}}}", "if ({test}) {{\n{anys}}} else {{\n{anys}}}",
         "f0 = {noisy};\nif (f0 {relation} {edge}) f1 = f0; else f1 = {edge};",
         "f0 = {noisy};\nif (f0 > {edge}) aux[gid] = (f0 - {edge}) * {leaf}; else aux[gid] = {weight} * (f0 - {edge});",
         "f0 = {noisy};\nf1 = {noisy};\nif ((f0 > 0) != (f1 > 0)) f2 = 0; else f2 = fabs(f0) < fabs(f1) ? f0 : f1;",
         "if ({test}) {{\nout[gid] = {real};\nreturn;\n}}"),
        (4, "aux[gid] = {real};", "aux[gid] += {real};", "{var} = aux[gid] * {leaf};", "own[{int} & 3] = {real};"),
        (4, "spare = fabs({noisy}) * {cells};\ni0 = (int){whole}(spare);\n"
            "f0 = x[i0 & 63] + (spare - i0) * {share} * (x[(i0 + 1) & 63] - x[i0 & 63]);",
         "spare = {noisy} * {cells} + 9;\nf1 = {whole}(spare);\ni0 = (int)f1;\nspare -= f1;\n"
            "f0 = (1 - spare) * y[min(i0, 63)] + spare * y[min(i0 + {bit}, 63)];",
         "spare = fabs({noisy}) * {cells};\nf2 = fabs({noisy}) * 2;\ni0 = (int)spare & 7;\ni1 = (int)f2;\nf2 -= i1;\n"
            "f0 = x[i1] * (1 - f2) + x[i1 + 1] * f2 + (spare - (int)spare) * y[i0];",
         "spare = {noisy} * {cells};\nf0 = fabs(spare - {whole}(spare) - {weight}) + f1;"),
        (4, "i1 = (n & 7) + 1;\nspare = {place};\ni0 = {cell};\nspare -= i0;\n"
            "f0 = x[i0 + 4] * (1 - spare) + x[i0 + 5] * spare * {share};",
         "i1 = (n & 7) + 1;\nspare = {place};\nf0 = (spare - {cell}) * {leaf};"),
        (3, "f0 = {noisy};\nf1 = {noisy};\nf2 = {noisy};\nif (f0 > f1) {{\nif (f1 {relation} f2) spare = {triangle};\n"
            "else spare = f0 > f2 ? {triangle} + (f2 - f1) * a : {triangle} + (f0 - f1) * a;\n"
            "}} else if (f2 > f1) spare = {triangle}; else spare = {triangle} + (f1 - {var}) * {bit};\nf0 = spare;",
         "f0 = {noisy};\nf1 = {noisy};\nf2 = {noisy};\n"
            "f0 = f0 > f1 ? (f1 > f2 ? f1 : f0 {relation} f2 ? f2 : f0) : (f0 > f2 ? f0 : f1 > f2 ? f2 : {var});"),
        (3, "j = 0;\nwhile (j < n && {test}) {{\n++j;\n{steps}}}\nif (j {relation} n - {bit}) f0 = {noisy};",
         "for (size_t i = gid; i < (n & 31); i += get_global_size(0)) f0 += x[i & 63] * {leaf};",
         "for (int i = get_group_id(0) * size * {cells} + lid; i < (n & 31); i += size) f0 += x[i & 63] * {leaf};",
         "path[gid] = {scaled};")],
    "all": [
        (8, "{any}"),
        (2, "for (int j = 0; j < {even_trips}; ++j) {{\ntile[lid] = f0;\n{barrier}"
            "f0 += {weight} * (tile[{peer}] - {number} * f0 + tile[{peer}]);\n{barrier}}}",
         "for (int j = 0; j < {even_trips}; ++j) {{\ntile[lid] = f0;\n{barrier}"
            "f0 += a * (tile[{peer}] - 2 * f0 + tile[{peer}]);\n{barrier}}}",
         "for (int j = 0; j < n; j += 4) {{\ntile[lid] = {term};\n{barrier}"
            "for (int k = 0; k < size; ++k) f0 += tile[k] * {leaf};\n{barrier}}}",
         "f0 = 0;\nfor (size_t i = gid; i < (n & 31); i += get_global_size(0)) f0 += x[i] * {leaf};\n"
            "tile[2 * lid] = f0;\ntile[2 * lid + 1] = f1;\n{barrier}for (int j = size >> 1; j > 0; j >>= 1) {{\n"
            "if (lid < j) tile[2 * lid] += tile[2 * (lid + j) + {bit}];\n{barrier}}}\nf0 = tile[0];\n{barrier}")],
}
RELATED_WORDS = {
    "plus": ["+", "-"], "limit": ["fmin", "fmax"], "leave": ["break", "continue"], "first": ["0", "j", "1"],
    "large": ["(T)4096", "(T)65536", "(T)100"], "tiny": ["(T)1e-3f", "(T)1e-12f", "(T)1"],
    "weight": ["((T)0.5f)", "((T)0.1f)", "((T)0.01f)", "((T)0.9f)", "((T)1.01f)", "((T)-0.3f)", "a", "b"],
    "edge": ["((T)0.5f)", "((T)0.25f)", "((T)0)", "((T)1)", "a"], "cells": ["4", "8", "3"],
    "whole": ["floor", "floor", "floor", "trunc", "rint", "ceil"], "share": ["1", "1", "(T)0.999f"],
    "smooth": "sqrt cbrt exp expm1 exp2 log log1p tanh sinh cosh atan asin erf erfc sin rsqrt fabs".split(),
    "margin": ["1", "2", "2", "0"], "power": ["2", "2", "4"], "shift": ["1", "3"], "order": ["min", "max"],
    "narrow": ["uchar", "char", "short", "int"],
    "trips": ["3", "20", "n", "(n & 31)"], "even_trips": ["3", "20", "n"],
    "loop": ["for (int j = 0; j < n; ++j)"] * 4 + [
        "for (int j = 0; j < 20; ++j)", "for (int j = n; j > 0; --j)", "for (int j = gid; j <= gid + n; j += 2)",
        "for (int j = 0; j != (n & 31); ++j)", "for (uint j = lid; j < (n & 63); j += size)",
        "for (size_t j = gid * 3; j < gid * 3 + (n & 31); ++j)", "for (int j = -n; j < n; j += 1 + (j & 1))",
        "for (T t = 0; t < 2; t += (T)0.1f)", "for (char j = 120; j != -110; ++j)"],
}
RELATED_LEAVES = {"noisy": ["((f0 * f1 + (T)4096) - (T)4096)"], "step": ["f0 += f1 * a;"],
                  "term": ["x[j & 63] * a", "b"], "positive": ["(a * a + 1)"], "count": ["((T)(n & 3))"],
                  "scaled": ["(int)(f0 * f1 * 4096)"], "cell": ["(int)spare"],
                  "place": ["fabs(f0 * f1)"], "triangle": ["f0 * a"]}
