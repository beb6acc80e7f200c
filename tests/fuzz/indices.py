#!/usr/bin/env python3
"""Random kernels of indices, guards, loops and barriers, to refute the proofs about races with.

Most indices are the ones that real kernels use, or those with one slip, so that proofs and races are both common.
"""
import argparse
import collections
import os
import random
from types import SimpleNamespace

from fuzz import in_parallel

HEAD = """kernel void k(global int *far, global const int *table, local int *shared, int n, int w, uint m)
{
    int x = get_global_id(0), lx = get_local_id(0), gx = get_group_id(0);
    int sx = get_global_size(0), bx = get_local_size(0);
    int y = %s, ly = %s, gy = %s, by = %s;
    global int *out = far + 100000;
    local int *tile = shared + 4000;
    int me = y * 1000 + x + 1, sum = 0;
"""
SECOND = ("get_global_id(1)", "get_local_id(1)", "get_group_id(1)", "get_local_size(1)")
SIZES = ["n", "w", "(int)m", "sx", "bx", "2", "4", "(w + 1)", "(n - 1)", "(2 * bx)", "(n / 2)", "(w * 2)"]
GLOBAL = ["x", "y * sx + x", "y * w + x", "x * w + y", "gx * bx + lx", "table[x]", "x * n", "(y + 1) * n + x", "gx",
          "x % w * n + x / w", "sx - 1 - x", "2 * x + 1", "x + n"]
LOCAL = ["lx", "ly * bx + lx", "ly * 4 + lx", "lx * by + ly", "bx - 1 - lx", "lx + w", "2 * lx", "0"]


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.counters = []
        self.usual = {"out": self.pick(GLOBAL), "tile": self.pick(LOCAL)}

    def chance(self, share):
        return self.random.random() < share

    def term(self):
        return self.pick(SIZES + ["x", "y", "lx", "ly", "gx", "1", "0", "3"] + 4 * self.counters)

    def slipped(self, index):
        a, b = self.term(), self.term()
        return self.pick([
            f"{index} + {a}", f"{index} - {a}", f"({index}) * {a} + {b}", f"{index} + {a} * {b}", f"({index}) / {a}",
            f"({index}) % {a}", f"({index}) >> 1", f"({index}) & 7", f"({index}) & ~3", f"({index}) ^ {a}",
            f"min({index}, {a})", f"max({index}, {a})", f"({self.test()} ? {index} : {a})",
            f"(int)((uint)({index}) % 5u)", f"(int)(char)(({index}) * 64)",
            f"(int)(uchar)({index})", f"({index}) << ({a} & 3)", f"(int)min((uint)({index}), m)", f"(int)abs({index})",
            f"(int)((uint)({index}) >> 30)", f"({index}) & {a}", f"({index}) + ({self.test()})"])

    def index(self, memory):
        index = self.usual[memory] if self.chance(0.8) else self.pick(GLOBAL if memory == "out" else LOCAL)
        if self.counters and self.chance(0.5):
            counter = self.pick(self.counters)
            index = self.pick([counter, f"{index} + {counter}", f"({index}) * {self.pick(SIZES)} + {counter}",
                               f"{counter} * {self.pick(SIZES)} + {index}"])
        while self.chance(0.3):
            index = self.slipped(index)
        return index

    def test(self):
        left = self.pick(["x", "x", "y", "lx", "lx", "ly", "gx", "n", "(x - 1)", "(lx + 2)", "x % 2"] + self.counters)
        right = self.pick(SIZES + ["0", "1"] + self.counters)
        if self.chance(0.1):
            return f"(uint){left} {self.pick(['<', '>='])} m"
        if self.chance(0.1):
            return self.pick([f"(uint)({left} - 2) < 3u", "m - 2 < 4u", f"(uint){left} * 40503u * 40503u > 0x7fff0000u",
                              f"(uint)({left} - 3) % 4u == 1", "(uint)table[x] - 2u < (uint)table[x]"])
        if self.chance(0.15):
            return f"({self.test()} {self.pick(['&&', '||'])} {self.test()})"
        return f"{left} {self.pick(['<', '<', '<', '<=', '==', '!=', '>='])} {right}"

    def loop(self, depth):
        name, size = f"i{depth}", self.pick(SIZES)
        head = self.pick([
            f"int {name} = 0; {name} < {size}; {name}++", f"int {name} = x; {name} < {size}; {name} += sx",
            f"int {name} = lx; {name} < {size}; {name} += bx", f"int {name} = {size}; {name} > 0; {name} /= 2",
            f"int {name} = 1; {name} < {size}; {name} *= 2", f"int {name} = 0; {name} != (int)m; {name}++",
            f"int {name} = {size}; {name} >= 0; {name}--", f"int {name} = table[x] & 7; {name} < {size}; {name} += 2"])
        if self.chance(0.3):  # its last value is used after it
            self.counters.append(name)
            return f"int {name};\nfor ({head[4:]}) {{\n{self.block(depth + 1)}}}\n{self.block(depth + 1)}"
        self.counters.append(name)
        body = self.block(depth + 1)
        self.counters.remove(name)
        leave = f"if ({self.test()}) {self.pick(['break', 'continue'])};\n" if self.chance(0.15) else ""
        return f"for ({head}) {{\n{leave}{body}}}\n"

    def statement(self, depth):
        memory = self.pick(["out", "tile"])
        kind = self.random.random()
        if kind < 0.17 and depth < 3:
            return f"if ({self.test()}) {{\n{self.block(depth + 1)}}}" + (
                f" else {{\n{self.block(depth + 1)}}}\n" if self.chance(0.2) else "\n")
        if kind < 0.34 and depth < 3:
            return f"{{\n{self.loop(depth)}}}\n"
        if kind < 0.52:
            return f"barrier({self.pick(['CLK_LOCAL_MEM_FENCE'] * 3 + ['CLK_GLOBAL_MEM_FENCE', '3'])});\n"
        if kind < 0.57:
            return f"if ({self.test()}) return;\n"
        if kind < 0.72:
            return f"sum += {memory}[{self.index(memory)}];\n"
        value = self.pick(["me", "me", "me + sum", "n", "gx", "x / 2", "table[x / 2]"] + self.counters)
        return f"{memory}[{self.index(memory)}] = {value};\n"

    def block(self, depth):
        known = list(self.counters)
        text = ""
        for _ in range(self.random.randint(1, 3)):
            text += self.statement(depth)
            self.counters = list(known)
        return text


def generate(seed):
    writer = Writer(seed)
    head = HEAD % (SECOND if writer.chance(0.3) else ("0", "0", "0", "1"))
    body = writer.block(0) + writer.block(0)
    return SimpleNamespace(source=f"{head}{body}if (sum == 123456789) far[0] = 0;\n}}\n", options=[])


def fuzz_indices(seeds, report, jobs=1):
    tally = collections.Counter()

    def work(refuter, seed):
        kernel = generate(seed)
        reply = refuter.ask(kernel, {"seed": seed, "indices": True})
        tally.update(["kernels"] + [key for key in ("race_free", "conditional", "raced", "fault") if reply.get(key)])
        if "fault" in reply:
            report(f"seed {seed}: {reply['fault']}: {reply['message']}\n{kernel.source}")

    in_parallel(work, seeds, jobs)
    return tally


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=3000)
    arguments = parser.parse_args()
    totals = fuzz_indices(range(arguments.first, arguments.first + arguments.count), print, os.cpu_count() or 1)
    print(dict(totals))
    raise SystemExit(1 if totals["fault"] else 0)
