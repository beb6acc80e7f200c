"""The seeded share of the kernel fuzzer that runs with every build."""
import os
from types import SimpleNamespace

import pytest

import on_devices
from frame import IDENTITIES, IDS, source_of
from fuzz import Refuter, fuzz
from indices import fuzz_indices
from kernels import descendants, generate, shrink

JOBS = min(os.cpu_count(), 4)
OFF = "#pragma OPENCL FP_CONTRACT OFF"


@pytest.fixture(scope="module")
def refuter():
    with Refuter() as process:
        yield process


def kernel_of(result, pragmas=(), options=(), type="float"):
    lid, size, [gid] = IDS[1]
    source = source_of(type, list(pragmas), ["local-size 16"], f"int lid = {lid}, size = {size}, gid = {gid};",
                       f"out[gid] = {result};")
    return SimpleNamespace(source=source, options=list(options))


def differs_under_oracle(refuter, kernel, **mode):
    """The claim is planted, so this says what the oracle does whatever the checker proves."""
    reply = refuter.ask(kernel, {"seed": 0, "oracle": True, "claim_identical": True, **mode})
    assert reply.get("fault") == "oracle" or reply["oracle_pairs"] > 0
    return reply.get("fault") == "oracle"


def test_no_claim_is_refuted():
    faults = []
    tally = fuzz(range(1200), faults.append, shrinks=False, jobs=JOBS)
    assert not faults, "\n".join(faults)
    # A generator whose kernels prove nothing, or never run, would pass too.
    assert tally["nonzero_bounds"] > 200 and tally["identical"] > 200 and tally["pairs"] > 20_000
    assert tally["race_free"] > 200 and tally["raced"] > 100 and tally["unwrapped"] > 20
    assert tally["searched"] > 200 and tally["at_normal_effort"] > 0
    assert tally["oracle_kernels"] > 500 and tally["oracle_unlike"] > 200 and tally["not_lowered"] < 15


def test_no_bound_on_a_sum_in_any_order_is_refuted():
    faults = []
    tally = fuzz(range(10_013, 14_000, 20), faults.append, shrinks=False, jobs=JOBS)
    assert not faults, "\n".join(faults)
    assert tally["within_tolerance"] > 10 and tally["nonzero_bounds"] > 50 and tally["pairs"] > 3000


def test_no_query_rules_out_what_a_run_shows():
    faults = []
    tally = fuzz(range(2000, 2400), faults.append, shrinks=False, jobs=JOBS, always=["z3"])
    assert not faults, "\n".join(faults)
    assert tally["pinned_sat"] > 50 and tally["races_sat"] > 20


@pytest.mark.parametrize("part", ["read_imagef", "write_imagef", "Cell *records", "Pun *puns", "atomic_xchg(lock, 0)",
                                  "get_local_id(1)", "get_local_id(2)"])
def test_kernels_with_this_part_run(refuter, part):
    kernels = (kernel for kernel in map(generate, range(1000)) if part in kernel.source)
    assert any(refuter.ask(kernel, {"seed": 0}).get("pairs") for kernel in kernels)


@pytest.mark.parametrize("product", ["f0 * f1", "fmax(f0 * f1, f0 * f1)", "ldexp(f0 * f1, 0)", "-(f0 * f1)",
                                     "as_float(as_int(f0 * f1) | 0)", "((T4)(f0) * (T4)(f1)).z", "helper(f0, f1)"])
def test_oracle_fuses_where_it_may(refuter, product):
    result = f"a - {product}"
    assert differs_under_oracle(refuter, kernel_of(result))
    assert not differs_under_oracle(refuter, kernel_of(result, [OFF]))
    assert differs_under_oracle(refuter, kernel_of(result, [OFF], ["-cl-mad-enable"]))


def test_oracle_keeps_a_product_that_the_pragma_covers_from_a_sum_that_it_does_not(refuter):
    result = f"0;\nT p;\n{{\n{OFF}\np = f0 * 0.1f;\n}}\nout[gid] = -p + a"
    assert not differs_under_oracle(refuter, kernel_of(result))
    assert differs_under_oracle(refuter, kernel_of(result.replace(OFF, "")))


def test_oracle_follows_the_options_and_the_device(refuter):
    assert not differs_under_oracle(refuter, kernel_of("f0 + f1 - f0"))
    assert differs_under_oracle(refuter, kernel_of("f0 + f1 - f0", options=["-cl-unsafe-math-optimizations"]))
    assert not differs_under_oracle(refuter, kernel_of("f0 * 0.1"))
    assert differs_under_oracle(refuter, kernel_of("f0 * 0.1"), without_doubles=True)


@pytest.mark.parametrize("type", ["float", "double", "half"])
def test_no_identity_hides_a_product(refuter, type):
    for name in IDENTITIES:
        reply = refuter.ask(kernel_of(f"{name}(f0 * f1) + a", type=type), {"seed": 0, "oracle": True})
        assert "fault" not in reply and not reply["identical"], name


def test_an_identity_that_hides_a_difference_is_a_fault(refuter):
    hidden = SimpleNamespace(source=kernel_of("same_call(f0) + a").source, options=[],
                             plain=kernel_of("f0 * f1 + a").source)
    assert refuter.ask(hidden, {"seed": 0, "identities": True})["fault"] == "identity"


def test_a_double_that_is_narrowed_at_once_is_no_fault(refuter):
    reply = refuter.ask(kernel_of("a + 76.5"), {"seed": 0})
    assert "fault" not in reply and reply["identical"] and reply["pairs"] > 0


def test_planted_fault_is_found_and_shrunk(refuter):
    def fails(kernel):
        return refuter.ask(kernel, {"seed": 0, "scale_gaps": 0.01}).get("fault") == "gap"

    large = next(kernel for kernel in map(generate, range(200)) if len(kernel.source) > 1000 and fails(kernel))
    small = shrink(large, fails)
    assert fails(small)
    assert 2 * len(list(descendants(small.tree))) < len(list(descendants(large.tree)))


def test_pocl_stays_within_the_proved_gaps(tmp_path, monkeypatch):
    monkeypatch.setenv("POCL_CACHE_DIR", str(tmp_path / "cache"))
    on_devices.export(tmp_path, range(400), count=40, jobs=JOBS)
    on_devices.run(tmp_path, "Portable Computing Language", JOBS)
    [tally] = on_devices.compare(tmp_path, pytest.fail).values()
    assert tally["kernels"] == 40 and tally["unlike ieee"] > 0


def test_no_run_races_against_a_proof():
    faults = []
    tally = fuzz_indices(range(300), faults.append, jobs=JOBS)
    assert not faults, "\n".join(faults)
    assert tally["race_free"] > 30 and tally["conditional"] > 10 and tally["raced"] > 75
