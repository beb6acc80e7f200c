// fma() is correctly rounded everywhere.
// verdict: control=stable results=identical
// solvers-alone
kernel void explicit_fma(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = fma(a[i], b[i], c[i]);
}
