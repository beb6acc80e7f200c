"""The functions on numbers: a sample of each against its true value, and the ways to call them."""
import subprocess

import numpy as np
import pytest

from project import BUILD, SOURCE
from runner import Runner

WIDTHS = [2, 3, 4, 8, 16]


def test_a_sample_is_within_the_table_and_has_the_same_bits_with_flushing():
    run = subprocess.run([BUILD / "bin/math-check"], capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr
    digests = [" ".join(line.split()[:3]) for line in run.stdout.splitlines() if not line.startswith("#")]
    known = (SOURCE / "tests/math/digests.txt").read_text().splitlines()
    assert digests == [line for line in known if not line.startswith("#")]


def test_vectors_work_lane_by_lane():
    # One call for each kind of signature. The generator makes the other functions' overloads by the same rules.
    calls = ["cldrift_divide(x, y)", "cldrift_divide(x, s)", "cldrift_exp2(x)", "cldrift_pown(x, n)",
             "cldrift_mix(x, y, s)", "cldrift_smoothstep(-s, s, x)", "cldrift_sincos(x, &y)", "y"]
    scalars = "".join(f"out[{16 * row} + i] = {call};" for row, call in enumerate(calls))
    vectors = ""
    for at, width in enumerate(WIDTHS, 1):
        stores = (f"vstore{width}({call}, 0, out + {16 * (len(calls) * at + row)});" for row, call in enumerate(calls))
        vectors += f"""{{ float{width} x = vload{width}(0, in), y = vload{width}(0, in + 16);
            int{width} n = convert_int{width}(y); {"".join(stores)} }}"""
    runner = Runner(f"""kernel void k(global float *out, global const float *in, float s) {{
        for (int i = 0; i < 16; i++) {{ float x = in[i], y = in[16 + i]; int n = y; {scalars} }}
        {vectors} }}""")
    data = np.random.default_rng(1).uniform(-4, 4, 32).astype(np.float32)
    scalar, *rest = runner.same("k", 1, np.zeros((6, len(calls), 16), np.float32), data, np.float32(3))
    assert np.array_equal(scalar[0], data[:16] / data[16:])
    assert np.allclose(scalar[-1], np.cos(data[:16]), atol=1e-6)
    for width, vector in zip(WIDTHS, rest):
        assert np.array_equal(vector[:, :width], scalar[:, :width]), width


@pytest.fixture(scope="module")
def host_with_habits():
    """Short macros, float constants, and products that may be fused on their way into a call."""
    return Runner("""
        #pragma OPENCL FP_CONTRACT ON
        kernel void products(global float *out, global const float *in) {
            size_t at = get_global_id(0);
            out[at] = cldrift_dot(vload2(2 * at, in), vload2(2 * at + 1, in));
            out[get_global_size(0) + at] = cldrift_mix(0.5f, in[4 * at] * in[4 * at + 1], 1.0f);
        }
        kernel void doubles(global double *out) {
            local double shared;
            out[0] = cldrift_exp((double)1);
            out[1] = cldrift_sincos((double)0x1p100f, out + 2);
            cldrift_sincos((double)0x1p100f, &shared);
            out[3] = shared;
        }""", "-cl-single-precision-constant -Dk=1 -Dm=2 -Dr=3 -Dsum=4 -Dshift=5")


def test_the_includers_contraction_changes_nothing(host_with_habits):
    data = np.random.default_rng(2).uniform(-1, 1, (256, 4)).astype(np.float32)
    dots, mixes = host_with_habits.same("products", 256, np.zeros((2, 256), np.float32), data)
    a, b, c, d = data.T
    assert np.array_equal(dots, a * c + b * d)
    assert np.array_equal(mixes, (a * b - np.float32(0.5)) + np.float32(0.5))


def test_doubles_keep_their_constants_and_sincos_writes_to_any_memory(host_with_habits):
    wanted = np.array([np.e, np.sin(2.0**100), np.cos(2.0**100), np.cos(2.0**100)])
    assert np.allclose(host_with_habits.same("doubles", 1, np.zeros(4)), wanted, rtol=3e-16, atol=0)


@pytest.mark.parametrize("ulps", [-28, 28])
def test_quotients_and_roots_do_not_depend_on_the_devices_approximation(ulps):
    # Quotients and roots of operands near 1 often lie very near a midpoint.
    rng = np.random.default_rng(3)
    near_one = lambda: 1 + rng.integers(-2000, 2000, 1 << 16) * 2.0**-23  # noqa: E731
    a, b = (np.concatenate([near_one(), near_one() * 2, rng.uniform(1, 4, 1 << 16)]).astype(np.float32) for _ in "ab")
    off = f"1 + {ulps} * 0x1p-24f"
    runner = Runner("""kernel void k(global float2 *out, global const float *a, global const float *b) {
        size_t i = get_global_id(0);
        out[i] = (float2)(cldrift_divide(a[i], b[i]), cldrift_sqrt(a[i]));
    }""", edits={"= 1.0f / b_;": f"= ({off}) / b_;", "= rsqrt(x_);": f"= ({off}) * rsqrt(x_);"})
    quotients, roots = runner.same("k", len(a), np.zeros((len(a), 2), np.float32), a, b, group=64).T
    assert np.array_equal(quotients, a / b) and np.array_equal(roots, np.sqrt(a))
