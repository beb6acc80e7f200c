"""Random kernels whose sums vary in order: totals by atomics and locks, and sums by sub-groups.

Most are right for every order and width. The others have one slip, which no proof may overlook.
"""
import random

from kernels import Kernel, Node, lines

TERMS = ["x[gid]", "x[gid]", "x[gid] * y[gid]", "a * x[gid] + y[gid]", "fabs(x[gid])", "exp(x[gid])", "(T)0.1f",
         "x[gid] / (2 + fabs(y[gid]))", "(gid < n ? x[gid] : 0)", "(x[gid] * y[gid] + a > b ? x[gid] : 0)",
         "(x[gid] * a + y[gid] > b ? x[gid] * a + y[gid] : b)"]
RANGES = ["[0, 1]", "[0, 1]", "[0.5, 2]", "[-1, 1]", "[-3, -1]", "[0.001, 1000]"]
TOLERANCES = ["abs:1e-2", "abs:1e-4", "abs:1e-5", "rel:1e-4", "rel:1e-5", "rel:1e-6", "ulp:64"]
BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"

# `P` is the total's address, `S` its space, and `v` the term.
UPDATES = ["{} + v"] * 8 + ["v + {}", "{} - v", "fma(v, a, {})", "{} + v * b"]
WRONG_UPDATES = ["v - {}", "{} * v", "{} * (T)0.5f + v", "fmax({}, v) + v", "{0} + (v + {0})"]
SWAP = "SWAP((volatile S Bits *)P, {}, {})"
LOOPS = [
    f"T old, next; do {{ old = *P; next = NEW; }} while ({SWAP.format('BITS(old)', 'BITS(next)')} != BITS(old));",
    f"Bits seen = BITS(*P), was; do {{ was = seen; T old = FROM_BITS(was); seen = {SWAP.format('was', 'BITS(NEW)')}; }}"
    " while (seen != was);",
    "Pun was, next; for (;;) { was.real = *P; T old = was.real; next.real = NEW;"
    f" if ({SWAP.format('was.bits', 'next.bits')} == was.bits) break; }}",
    f"T old = *P, next = NEW; Bits seen; while ((seen = {SWAP.format('BITS(old)', 'BITS(next)')}) != BITS(old))"
    " { old = FROM_BITS(seen); next = NEW; }",
    "T old = *P; while (!atomic_compare_exchange_weak((volatile S atomic_TYPE *)P, &old, NEW)) {}"]
WRONG_LOOPS = [
    f"T old = 0; {SWAP.format('BITS(old)', 'BITS(NEW)')};",
    f"T old; do {{ old = *P; }} while ({SWAP.format('BITS(old)', 'BITS(v)')} != BITS(old));",
    f"Bits seen = 0, was; do {{ was = seen; T old = FROM_BITS(was); seen = {SWAP.format('was', 'BITS(NEW)')};"
    " v += 1; } while (seen != was);"]
EXCHANGE = "atomic_exchange((volatile S atomic_TYPE *)P, {})"
OTHER_ADDS = [
    "atomic_fetch_add((volatile S atomic_TYPE *)P, v);", "atomic_fetch_sub((volatile S atomic_TYPE *)P, v);",
    f"while ((v = {EXCHANGE.format(EXCHANGE.format('(T)0') + ' + v')}) != 0) {{}}"]
LOCK = "(volatile global atomic_int *)lock"
TAKES = [f"while (atomic_exchange({LOCK}, 1) != 0) {{}}",
         f"while (atomic_exchange_explicit({LOCK}, 1, memory_order_acquire)) {{}}",
         f"int free = 0; while (!atomic_compare_exchange_strong({LOCK}, &free, 1)) free = 0;"]
FREES = [f"atomic_store({LOCK}, 0);", f"atomic_store_explicit({LOCK}, 0, memory_order_release);"]
WRONG_TAKES = [f"while (atomic_exchange_explicit({LOCK}, 1, memory_order_relaxed)) {{}}", ""]
WRONG_FREES = [f"atomic_store_explicit({LOCK}, 0, memory_order_relaxed);"]

LANE, LANES, GROUP, GROUPS = (f"get_{name}()" for name in
                              ("sub_group_local_id", "sub_group_size", "sub_group_id", "num_sub_groups"))


class Generator:
    def __init__(self, seed):
        self.random = random.Random(f"sums {seed}")
        self.type = self.random.choices(["float", "double"], [85, 15])[0]

    def pick(self, right, wrong=()):
        return self.random.choice(wrong if wrong and self.random.random() < 0.08 else right)

    def add(self, place, term, space="global"):
        new = self.pick(UPDATES, WRONG_UPDATES).format("old")
        adds = LOOPS + OTHER_ADDS
        if space == "global":
            adds += [f"{self.pick(TAKES, WRONG_TAKES)} T old = *P; *P = NEW; {self.pick(FREES, WRONG_FREES)}"] * 2
        text = self.pick(adds, WRONG_LOOPS).replace("NEW", new).replace("TYPE", self.type)
        text = text.replace("SWAP", "atom_cmpxchg" if self.type == "double" else "atomic_cmpxchg")
        return f"{{ T v = {term}; volatile S T *P = &{place}; {text} }}".replace(" S ", f" {space} ")

    def global_add(self, term):
        return self.add(self.pick(["total[0]", "total[0]", "total[1]", "total[gid & 3]", "total[get_group_id(0)]"],
                                  ["total[x[gid] * a + y[gid] > b]"]), term)

    def guard(self):
        return self.pick(["", "", "", "if (gid < n) ", "if (lid == 0) ", "if (lid == size - 1) ", "if (lid & 1) ",
                          "for (int r = 0; r < 3; ++r) ", "for (int r = 0; r < n; ++r) "],
                         ["if (x[gid] * a + y[gid] > b) ", "if (total[0] < 2) "])

    def result(self, value, leader):
        scaled = self.pick(["{}", "{}", "{} / size", "sqrt(fabs({}))", "{} * a + b"]).format(value)
        return self.pick([f"if ({leader}) out[get_group_id(0)] = {scaled};"] * 3
                         + [f"if ({leader}) {self.global_add(scaled)}"] * 2,
                         [f"out[gid] = {scaled};", f"if ({LANE} == 0) out[gid] = {scaled};"])

    def direct(self):
        strided = f"for (int i = gid; i < n; i += get_global_size(0)) {self.global_add('x[i]')}"
        return [self.pick([self.guard() + self.global_add(self.pick(TERMS, ["total[0]"]))] * 5 + [strided],
                          ["out[gid] = total[0];", "if (gid == 1) total[0] = 0;",
                           "if (gid == 1) atomic_store((volatile global atomic_int *)total, 0);"])
                for _ in range(self.random.randint(1, 2))]

    def by_local_total(self):
        first = self.pick([f"sub_group_reduce_add({self.pick(TERMS)})"] + [self.pick(TERMS)] * 2)
        guard = f"if ({LANE} == {self.pick([0], [9])}) " if "sub_group" in first else self.guard()
        return [f"if (lid < 2) tile[lid] = {self.pick(['0', '0', 'a'])};", self.pick([BARRIER], [""]), f"f2 = {first};",
                guard + self.add(self.pick(["tile[0]", "tile[lid & 1]"]), "f2", "local"), self.pick([BARRIER], [""]),
                self.result("tile[0]", "lid == 0")]

    def by_tree(self):
        return [f"tile[lid] = {self.pick(TERMS)};", BARRIER,
                "for (int s = 32; s > 0; s /= 2) { if (lid < s && lid + s < size) tile[lid] += tile[lid + s]; "
                f"{self.pick([BARRIER], [''])} }}", f"if (lid == 0) {self.global_add('tile[0]')}"]

    def within_sub_group(self):
        start = self.pick([f"{LANES} / 2", "get_max_sub_group_size() / 2"], ["16", "4"])
        return self.pick(["f2 = sub_group_reduce_add(f2);"] * 3 + [
            f"for (uint s = {start}; s > 0; s /= 2) f2 += sub_group_shuffle_down(f2, s);",
            f"for (uint s = {start}; s > 0; s /= 2) f2 += sub_group_shuffle_xor(f2, s);",
            f"f2 = sub_group_broadcast(sub_group_scan_inclusive_add(f2), {LANES} - 1);"],
            ["f2 = sub_group_reduce_max(f2);", "f2 += sub_group_reduce_add(f2);",
             "f2 = sub_group_scan_exclusive_add(f2);"])

    def by_sub_groups(self):
        term = self.pick(TERMS + [f"x[gid - lid + {GROUP} * get_max_sub_group_size() + {LANE}]"], [f"x[{LANE}]"])
        leads = f"if ({LANE} == {self.pick([0], [1, 8])})"
        first = [f"f2 = {term};", self.within_sub_group()]
        if self.random.random() < 0.2:
            return first + [f"{leads} {self.global_add('f2')}"]
        count = self.pick([GROUPS], [f"{GROUPS} - 1", f"min({GROUPS}, 2u)"])
        second = self.pick([
            f"f2 = 0; for (uint g = {self.pick([0], [1])}; g < {count}; ++g) f2 += tile[g];",
            f"f2 = {LANE} < {count} ? tile[{LANE}] : 0; {self.within_sub_group()}",
            f"f2 = 0; for (uint g = {LANE}; g < {count}; g += {LANES}) f2 += tile[g]; {self.within_sub_group()}",
            f"f2 = work_group_reduce_add(lid < {count} ? tile[lid] : 0);"])
        return first + [f"{leads} tile[{GROUP}] = f2;", self.pick([BARRIER], [""]), second,
                        self.result("f2", self.pick(["lid == 0", f"{GROUP} == 0 && {LANE} == 0"]))]

    def kernel(self):
        body = self.pick([self.direct] * 3 + [self.by_sub_groups] * 4 + [self.by_local_total] * 2 + [self.by_tree])()
        local = self.pick([4, 8, 16, 16, 20, 24, 32, 32, 64])
        notes = [f"range {name} {self.pick(RANGES)}" for name in "xyab"] + [
            f"range total {self.pick(['0', '0', '[0, 1]', '[-100, 100]'])}", "range n [0, 20]", f"local-size {local}",
            f"tolerance {self.pick(TOLERANCES)}"]
        notes += [f"global-size {local * self.pick([1, 64 // local])}"] * (self.random.random() < 0.9)
        notes += [f"sub-group-size {self.pick(['4,8', '16', '2,32'])}"] * (self.random.random() < 0.2)
        options = ["-cl-std=CL2.0"] + self.pick([[]] * 8 + [["-cl-mad-enable"], ["-cl-fast-relaxed-math"]])
        pragmas = [f"#pragma OPENCL EXTENSION cl_khr_int64_{name}_atomics : enable" for name in ("base", "extended")]
        ids = Node("line", "int lid = get_local_id(0), size = get_local_size(0), gid = get_global_id(0);")
        statements = lines(text.replace("{", "{{").replace("}", "}}") for text in body)
        parts = lines(options), lines(pragmas), lines(notes), ids, statements, Node("real", "0")
        return SumKernel(self.type, Node("kernel", "", parts))


class SumKernel(Kernel):
    def render(self, edit):
        """Its statements store all its results."""
        return super().render(lambda text: edit(text.removesuffix("out[gid] = 0;")))


def generate_sums(seed):
    return Generator(seed).kernel()
