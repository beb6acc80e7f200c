// Each of these exceeds its tolerance, and is one step away from a kernel that the bounds prove.
// flags: --range 'x=[0.5,2]' --range 'w=[0.5,2]' --range 'n=[0,4]' --tolerance abs:1e-3 --engine bounds
// verdict: results=undecided
#define KERNEL(name) kernel void name(global const float *x, float w, int n, global float *out)
#define A x[2 * get_global_id(0)]
#define B x[2 * get_global_id(0) + 1]
#define OUT out[get_global_id(0)]

KERNEL(inf_times_residue) { OUT = A / n * (A * A - B * B); }
KERNEL(zero_of_either_sign) { OUT = A / (n == 0 ? fmin(0.0f * A, -0.0f * B) : n); }
KERNEL(nan_gives_the_other) { OUT = fmax((A - A) / n, 1e6f * (A / w)); }
KERNEL(inf_gives_the_limit) { OUT = clamp(A / n, 0.0f, 1e6f * (A / w)); }
KERNEL(divisor_that_is_not_whole) { OUT = A / (A - B); }
KERNEL(fraction_of_another) { OUT = (A * 30 - (int)(B * 30)) * 1e2f / w; }
KERNEL(doubling_that_overflows) { float half_way = A * 1.5e38f; OUT = half_way + half_way - 3e38f; }
KERNEL(bits_across_zero) { OUT = as_float(as_int(A * A - B * B) + 0x3f000000); }
KERNEL(shift_across_zero) { OUT = ((uint)(int)(A / w - 2) >> 30) * 0.01f; }
KERNEL(limit_on_the_other_side) { OUT = fmin(-w / (fabs(A - B) + 1e-6f), 1.0f); }
KERNEL(exponential_that_rises) { OUT = exp(w * A * A * 1.5f / w * 3); }

KERNEL(negative_fraction)
{
    float at = (A - B) * 3;
    OUT = 1 / (at - (int)at + 0.99f);
}

KERNEL(cell_limited_and_fraction_not)
{
    float at = A / w * 2;
    int cell = min((int)at, n);
    OUT = x[cell] + (at - (int)at) * (x[cell + 1] - x[cell]);
}

KERNEL(test_of_the_last_divisor)
{
    float sum = 0;
    for (int j = 0, divisor = 1; j < 3 && divisor != 0; j++) {
        divisor = n - j;
        sum += (A * A - B * B) / divisor;
    }
    OUT = sum;
}

KERNEL(test_of_the_other_signedness)
{
    int j = get_global_id(0) - 3;
    if (j < n)
        OUT = (uint)j < (uint)n ? 0 : 1e6f * x[1] / x[0];
}

KERNEL(correction_that_grows)
{
    float sum = 0, lost = 0;
    for (int j = 0; j < 40; j++) {
        float term = x[j] * w - lost, next = sum + term;
        lost = (next - sum - term) * 3e3f;
        sum = next;
    }
    OUT = sum;
}

KERNEL(strides_that_meet)
{
    float own[12];
    for (int j = 0; j < 4; j++) {
        own[3 * j] = own[3 * j + 2] = 1;
        own[3 * j + 1] = 1e6f * A / x[j];
    }
    OUT = own[4 * (n & 1)];
}
