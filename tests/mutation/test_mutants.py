"""Mutation tests of verdicts: a kernel that is proved identical has to lose that proof with what made it portable."""
import re
from pathlib import Path

import pytest

KERNELS = sorted(Path(__file__).parent.glob("kernels/*.cl"))
# Each replaces one match of its pattern at a time. The line "// options:" is part of the text.
MUTATIONS = {
    "drop the pragma": (r"#pragma OPENCL FP_CONTRACT OFF", ""),
    "fma to mad": (r"\bfma\(", "mad("),
    "fast math": (r"// options:", "// options: -cl-fast-relaxed-math"),
    "enable mad": (r"// options:", "// options: -cl-mad-enable"),
    "inexact division": (r"-cl-fp32-correctly-rounded-divide-sqrt", ""),
    "drop a barrier": (r"\bbarrier\(\w+\);", ";"),
    "fence the wrong memory": (r"CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE"),
    "weaken an order": (r"memory_order_(acquire|release)", "memory_order_relaxed"),
    "narrow a scope": (r"memory_scope_device", "memory_scope_work_group"),
    "atomic for a tree": (r"(?s)// tree\n.*?// end of tree\n", """
        global uint *bits = (global uint *)&out[get_group_id(0)];
        for (uint seen = *bits, old = ~seen; old != seen;) {
            old = seen;
            seen = atomic_cmpxchg(bits, old, as_uint(as_float(old) + tile[lid]));
        }
    """),
    "collective for a tree": (r"(?s)// tree\n.*?// end of tree\n", """
        float sum = work_group_reduce_add(tile[lid]);
        if (lid == 0)
            out[get_group_id(0)] = sum;
    """),
}
# A race that reads memory which nothing has set yet withdraws the proof, but gives no witness.
RACES = {"drop a barrier", "fence the wrong memory"}


def directive(text, name):
    return re.findall(rf"^// {name}:(.*)$", text, re.MULTILINE)


def mutations_named(text, name):
    return [line.split(",")[0].strip() for line in directive(text, name)]


def verdict_of_original(text):
    return "undecided" if directive(text, "unproved") else "identical"


def mutants():
    """A kernel names, on lines "// harmless: MUTATION, because ...", those that cannot change its results."""
    for path in KERNELS:
        text = path.read_text()
        harmless = mutations_named(text, "harmless")
        for name, (pattern, replacement) in MUTATIONS.items():
            for index, match in enumerate(re.finditer(pattern, text)):
                mutant = text[:match.start()] + replacement + text[match.end():]
                yield pytest.param(mutant, name, name in harmless, id=f"{path.stem}: {name} {index + 1}")


def checked(project, text):
    project.write("kernel.cl", text)
    options = directive(text, "options")[0].split()
    [kernel] = project.kernels("kernel.cl", "--no-fixes", "--fail-on", "none", "--", *options).values()
    return kernel


@pytest.mark.parametrize("path", KERNELS, ids=lambda path: path.stem)
def test_original_is_proved(project, path):
    text = path.read_text()
    kernel = checked(project, text)
    assert (kernel["control"], kernel["results"], kernel["findings"]) == ("stable", verdict_of_original(text), [])


@pytest.mark.parametrize("mutant, mutation, is_harmless", mutants())
def test_mutant_keeps_its_proof_only_if_harmless(project, mutant, mutation, is_harmless):
    kernel = checked(project, mutant)
    if is_harmless:
        assert kernel["results"] == verdict_of_original(mutant)
    elif mutation in RACES and kernel["results"] == "undecided":
        assert "race here" in kernel["undecided"][0]["message"]
    else:
        assert kernel["results"] == "differ"


def test_every_mutation_has_a_mutant_that_differs():
    assert {case.values[1] for case in mutants() if not case.values[2]} == set(MUTATIONS)
