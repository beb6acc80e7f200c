"""The sum that does not depend on its order, through the example of docs/portable-math.md."""
import re
from fractions import Fraction

import numpy as np
import pytest

from project import SOURCE
from runner import Runner

GROUP = 64
BYTES = {np.float32: 44, np.float64: 272}


@pytest.fixture(scope="module", params=BYTES)
def summed(request):
    """The type, and a function that sums terms of it."""
    real = request.param
    page = (SOURCE / "docs/portable-math.md").read_text()
    [example] = [code for code in re.findall(r"```c\n(.*?)```", page, re.DOTALL) if "cldrift_sum_total" in code]
    source = example.replace('#include "cldrift_math.h"', "") + f"""
        typedef char size_is_as_documented[sizeof(cldrift_float_sum) == {BYTES[real]} ? 1 : -1];
        kernel void add_by_groups(global cldrift_float_sum *sum, global const float *terms) {{
            local cldrift_float_sum part;
            if (get_local_id(0) == 0) part = (cldrift_float_sum){{{{0}}, 0}};
            barrier(CLK_LOCAL_MEM_FENCE);
            cldrift_sum_add(&part, terms[get_global_id(0)]);
            barrier(CLK_LOCAL_MEM_FENCE);
            if (get_local_id(0) == 0) cldrift_sum_merge(sum, &part);
        }}"""
    runner = Runner(source if real is np.float32 else source.replace("float", "double"))

    def total(terms):
        terms = np.concatenate([np.array(terms, real), np.zeros(-len(terms) % GROUP, real)])
        empty = np.zeros(BYTES[real] // 4, np.uint32)
        digits = runner.same("add_terms", len(terms), empty, terms, group=GROUP)
        assert np.array_equal(runner.same("add_by_groups", len(terms), empty, terms[::-1].copy(), group=GROUP), digits)
        return runner.same("read_total", 1, np.zeros(1, real), digits)[0]
    return real, total


def test_the_total_is_the_exact_sum_rounded(summed):
    real, total = summed
    rng = np.random.default_rng(6)
    info = np.finfo(real)
    for _ in range(40):
        low, high = sorted(rng.integers(info.minexp - info.nmant, info.maxexp - 12, 2))
        terms = np.ldexp(rng.uniform(-1, 1, 1000), rng.integers(low, high + 1, 1000)).astype(real)
        terms = rng.permutation(np.concatenate([terms, -terms[np.abs(terms) > np.ldexp(1.0, (low + high) // 2)]]))
        exact = sum(Fraction(float(term)) for term in terms)
        result = total(terms)
        for neighbour in np.nextafter(result, real(-np.inf)), np.nextafter(result, real(np.inf)):
            assert abs(Fraction(float(result)) - exact) <= abs(Fraction(float(neighbour)) - exact)


def test_ties_limits_and_special_values(summed):
    real, total = summed
    info = np.finfo(real)
    eps, least, most = float(info.eps), float(info.smallest_subnormal), float(info.max)
    for terms, wanted in [([1, -1], 0), ([1, eps / 2], 1), ([1, eps / 2, least], 1 + eps),
                          ([1 + eps, eps / 2], 1 + 2 * eps), ([-1, -eps / 2, -least], -1 - eps),
                          ([2 - eps, eps / 2], 2), ([most, least, -most], least), ([-least] * 3, -3 * least),
                          ([most, most, -most], most), ([most, most], np.inf), ([-most] * 999, -np.inf),
                          ([0.5] * 100_000, 50_000), ([np.inf, 1], np.inf), ([-np.inf, 1], -np.inf),
                          ([np.inf, -np.inf], np.nan), ([np.nan, 1], np.nan)]:
        assert total(terms).tobytes() == real(wanted).tobytes(), terms[:3]
