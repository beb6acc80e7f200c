// The numerator is zero on one platform only, so one gets a NaN and the other an Inf.
// flags: --range 'x=[0.5,2]' --range 'n=[0,3]' --tolerance abs:1e-3
// verdict: results=differ
kernel void residue_over_count(global const float *x, int n, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = (x[2 * i] * x[2 * i] - x[2 * i + 1] * x[2 * i + 1]) / n; // expect: nonfinite-flip
}
