// Doubling is exact, so fusing it changes nothing.
// flags: --range 'a=[-1e6,1e6]' --range 'b=[-1e6,1e6]'
// verdict: control=stable results=identical
// solvers-alone
kernel void exact_doubling(global const float *a, global const float *b, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = 2.0f * a[i] + b[i];
}
