"""No edit that leaves a kernel's computation as it is fails the gate."""
import re
import shlex
from collections import Counter

from harmless_edits import EDITS, try_edits
from project import SOURCE


def test_harmless_edits_of_the_test_kernels_pass_the_gate():
    changed = Counter()
    for seed, path in enumerate(sorted([*SOURCE.glob("tests/cases/field/*.cl"), *SOURCE.glob("examples/*.cl")])):
        if path.name.endswith(".fixed.cl"):
            continue
        options = [word for line in re.findall(r"^// options: (.*)", path.read_text(), re.M)
                   for word in shlex.split(line)]
        for kind, (count, failures) in try_edits(path, options, seed).items():
            assert not failures, kind
            changed[kind] += count
    assert set(changed) == set(EDITS) and min(changed.values()) >= 3, changed


def test_an_unused_parameter_changes_no_draw_of_the_search(project):
    def tallies(first):
        project.write("k.cl", f"kernel void k({first}global const float *a, global float *o, global int *n)\n"
                      "{ float x = exp(a[0]) / a[1] - log(a[2]) / a[3]; *o = sin(x) / a[4]; *n = x / a[5]; }\n")
        return [(each["severity"], each["gaps_seen"]) for each in project.kernels("k.cl")["k"]["findings"]]
    assert tallies("global float *unused, ") == tallies("") != []
