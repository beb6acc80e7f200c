// Masked to four significant bits each, the factors have an exact product.
// flags: --range 'a=[1,2]' --range 'b=[1,2]' --range 'c=[1,2]'
// verdict: control=stable results=identical
// solvers-alone
kernel void short_significands(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    float x = as_float(as_uint(a[i]) & 0xfff00000u), y = as_float(as_uint(b[i]) & 0xfff00000u);
    out[i] = x * y + c[i];
}
