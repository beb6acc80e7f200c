"""The seeded share of the kernel fuzzer that runs with every build."""
from types import SimpleNamespace

import pytest

import on_devices
from fuzz import Refuter, fuzz
from kernels import descendants, generate, shrink


def test_no_claim_is_refuted():
    faults = []
    tally = fuzz(range(600), faults.append)
    assert not faults, "\n".join(faults)
    # A generator whose kernels prove nothing, or never run, would pass too.
    assert tally["nonzero bounds"] > 100 and tally["proved_sites"] > 100 and tally["pairs"] > 10_000
    assert tally["race_free"] > 10 and tally["pinned_queries"] > 100 and tally["pinned_sat"] > 0


def test_a_double_that_is_narrowed_at_once_is_no_fault():
    source = "kernel void fuzz(global float *out, float a) { out[get_global_id(0)] = a + 76.5; }"
    with Refuter() as refuter:
        reply = refuter.ask(SimpleNamespace(source=source, options=[]), {"seed": 0})
    assert "fault" not in reply and reply["results"] == "identical" and reply["pairs"] > 0


def test_planted_fault_is_found_and_shrunk():
    mode = {"seed": 0, "scale_gaps": 0.01}
    with Refuter() as refuter:
        def fails(kernel):
            return refuter.ask(kernel, mode).get("fault") == "gap"

        large = next(kernel for kernel in map(generate, range(200)) if len(kernel.source) > 1000 and fails(kernel))
        small = shrink(large, fails)
        assert fails(small)
    assert 2 * len(list(descendants(small.tree))) < len(list(descendants(large.tree)))


def test_pocl_stays_within_the_proved_gaps(tmp_path, monkeypatch):
    monkeypatch.setenv("POCL_CACHE_DIR", str(tmp_path / "cache"))
    on_devices.export(tmp_path, range(100), count=12)
    on_devices.run(tmp_path, "Portable Computing Language")
    [tally] = on_devices.compare(tmp_path, pytest.fail).values()
    assert tally["kernels"] == 12 and tally["unlike ieee"] > 0
