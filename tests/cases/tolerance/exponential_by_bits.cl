// The integers differ by a few units, and so do the floats that they are the bits of.
// flags: --range 'x=[0.5,4]' --range 'rate=[0.5,2]' --tolerance abs:1e-4
// verdict: results=within-tolerance
kernel void decay(global const float *x, float rate, global float *out)
{
    size_t i = get_global_id(0);
    int bits = 1065353216.0f - x[i] / rate * 12102203.0f;
    out[i] = as_float(bits);
}

kernel void inverse_root(global const float *x, float rate, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = as_float(0x5f3759df - (as_int(x[i] / rate) >> 1));
}
