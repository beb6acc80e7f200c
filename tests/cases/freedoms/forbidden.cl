// What if no platform fused?
// flags: --forbid contraction
// verdict: control=stable results=identical
kernel void forbidden(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = a[i] * b[i] + c[i];
}
