// The ranges keep the guard far from zero.
// flags: --range 'a=[1,2]' --range 'b=[1,2]' --range 'c=[1,2]'
// verdict: control=stable results=identical
// solvers-alone
kernel void sign_is_safe(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = 0.0f;
    if (a[i] * b[i] + c[i] > 0.0f)
        out[i] = 1.0f;
}
