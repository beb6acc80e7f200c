"""Random kernels, as trees in which any subtree can give way to a smaller one of its kind."""
import random
import re
from dataclasses import dataclass
from functools import cache
from string import Formatter

from frame import GLOBAL_SIZES, IDS, LOCAL_SIZES, source_of
from grammar import (COLLECTIVES, EXACT, FEATURES, FORMS, LEAVES, OPTIONS, RANGES, SINGLE_ONLY, UNARY, WIDE_RANGES,
                     WORDS)
from related import RELATED, RELATED_NOTES, RELATED_RANGES, RELATED_WORDS

RANGED = "x y a b picture volume cells.u cells.v cells.w given.u given.v given.w".split()
FORMATS = ["float"] * 4 + "half unorm8 unorm16 snorm8 snorm16".split()


def with_formats(notes):
    """A format that converts stands in for the image's range, which might hold none of its values."""
    pick = random.Random(" ".join(notes)).choice
    for image in "picture", "volume", "canvas":
        name = pick(FORMATS)
        notes = [note for note in notes if name == "float" or not note.startswith(f"range {image} ")]
        notes.append(f"format {image} {name}")
    return notes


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


@cache
def parsed(form):
    """The text of a node of this form, and the kinds of its children."""
    parts = list(Formatter().parse(form))
    text = "".join(literal.replace("{", "{{").replace("}", "}}") + "{}" * bool(field) for literal, field, _, _ in parts)
    return text, [field for _, field, _, _ in parts if field]


class Generator:
    def __init__(self, seed, family, portable):
        self.random = random.Random(seed)
        self.family = family
        self.type = self.random.choices(["float", "double", "half"], [80, 14, 0 if portable else 6])[0]
        self.is_modern = not portable and self.chance(0.3)
        self.dimensions = self.random.choices([1, 2, 3], [70, 20, 10])[0]
        self.features = [name for name in FEATURES if self.chance(0.1)]
        self.forms = FORMS | {"all": FORMS["all"] + [COLLECTIVES] * self.is_modern}
        if family == "exact":
            self.forms |= EXACT
        for name in self.features:
            self.forms |= {kind: self.forms.get(kind, []) + forms for kind, forms in FEATURES[name].items()}
        self.words = WORDS | {"unary": UNARY + SINGLE_ONLY * (self.type == "float")}
        if family == "related":
            self.forms, self.features, self.dimensions = RELATED, [], 1
            self.words |= RELATED_WORDS

    def chance(self, share):
        return self.random.random() < share

    def node(self, kind, depth):
        if kind in self.words:
            return Node(kind, self.random.choice(self.words[kind]))
        if kind.endswith("s"):
            return Node("lines", "", tuple(self.node(kind[:-1], depth) for _ in range(self.random.randint(1, 2))))
        if depth <= 0 or (kind in ("real", "int") and self.chance(0.25)):
            is_number = kind == "real" and self.chance(0.2)
            return Node(kind, self.random.choice(WORDS["number"] if is_number else LEAVES[kind]))
        group = self.random.choices(self.forms[kind], [forms[0] for forms in self.forms[kind]])[0]
        text, fields = parsed(self.random.choice(group[1:]))
        return Node(kind, text, tuple(
            self.node(field, depth if field in ("any", "test", "guardeds") and field != kind else depth - 1)
            for field in fields))

    def notes(self):
        if self.family == "related":
            notes = [f"range {name} {self.random.choice(RELATED_RANGES)}" for name in "x y a b total".split()]
            return notes + [self.random.choice(some) for odds, some in RELATED_NOTES if self.chance(odds)]
        ranges = RANGES + WIDE_RANGES * (self.type != "half" and self.chance(0.2))
        share = self.random.choice([0, 0.8, 1, 1, 1, 1])
        notes = [f"range {name} {self.random.choice(ranges)}" for name in RANGED if self.chance(share)]
        choices = [(0.6, ["range n [0, 9]", "range n 3", "range n [-5, 300]"]),
                   (0.6, [f"local-size {size}" for size in LOCAL_SIZES[self.dimensions]]),
                   (0.15, [f"global-size {GLOBAL_SIZES[self.dimensions]}"]), (0.3, ["range aux [0, 1]"]),
                   (0.4, ["tolerance abs:1e-3", "tolerance abs:1e-6", "tolerance rel:1e-6", "tolerance rel:3e-7",
                          "tolerance ulp:1", "tolerance ulp:4", "tolerance ulp:16"])]
        return with_formats(notes + [self.random.choice(some) for odds, some in choices if self.chance(odds)])

    def body(self):
        if self.family == "races":
            kind, fewest, most = "shared", 1, 4
        elif self.family == "related":
            kind, fewest, most = "all", 1, 2
        else:
            kind = "all" if "locks" in self.features or self.chance(0.35) else "any"
            fewest, most = bool(self.features), 2 if self.family == "exact" else 4
        return tuple(self.node(kind, self.random.randint(2, 3)) for _ in range(self.random.randint(fewest, most)))

    def kernel(self):
        is_related = self.family == "related"
        options = [option for option, share in OPTIONS.items() if self.chance(share / (1 + 2 * is_related))]
        options += ["-cl-std=CL2.0"] * self.is_modern
        off = 0.1 if self.family in ("exact", "related") else 0.35
        pragmas = ["#pragma OPENCL FP_CONTRACT OFF"] * self.chance(off)
        lid, size, gids = IDS[self.dimensions]
        ids = Node("line", f"int lid = {lid}, size = {size};\nint gid = {self.random.choice(gids)};")
        body = self.body()
        result = self.node("real", 1 if body else 3)
        if body or self.family == "exact":
            result = Node("real", self.random.choice(["({} + f0)", "(f1 + {})", "({} - f0)", "(f0 - {})"]), (result,))
        if is_related:
            result = Node("real", self.random.choice(["f0", "f0", "f1", "f2", "f0 + f2"]))
        parts = lines(options), lines(pragmas), lines(self.notes()), ids, Node("lines", "", body), result
        return Kernel(self.type, Node("kernel", "", parts))


@dataclass(frozen=True)
class Kernel:
    type: str
    tree: Node

    @property
    def options(self):
        return str(self.tree.children[0]).split()

    @property
    def forbids_contraction(self):
        return bool(self.tree.children[1].children)

    def render(self, edit):
        pragmas, notes, ids, body, result = map(str, self.tree.children[1:])
        return source_of(self.type, pragmas.splitlines(), notes.splitlines(), ids, edit(f"{body}out[gid] = {result};"))

    @property
    def source(self):
        return self.render(str)

    @property
    def plain(self):
        """The source without its calls of identities."""
        return self.render(lambda text: re.sub(r"\bsame_\w+", "", text))


def generate(seed, portable=False):
    """A portable kernel is in OpenCL C 1.2, and has no half."""
    return Generator(seed, family_of(seed), portable).kernel()


def family_of(seed):
    return {11: "races", 13: "sums"}.get(seed % 20) or {2: "exact", 4: "related"}.get(seed % 5, "general")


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
            candidate = type(kernel)(kernel.type, tree)
            if candidate not in tried and still_fails(candidate):
                kernel = candidate
                break
            tried.add(candidate)
        else:
            return kernel
