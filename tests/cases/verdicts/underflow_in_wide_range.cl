// Only a thousandth of the range gives a subnormal, and all above it gives zero.
// flags: --range 'd=[0,20000]' --tolerance rel:1e-4
// verdict: results=differ|undecided
kernel void decay(global const float *d, global float *w)
{
    size_t i = get_global_id(0);
    w[i] = exp(-d[i]); // expect: result-drift medium
}
