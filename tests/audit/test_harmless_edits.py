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
