// One operation with a short literal rounds alike in double and in float.
// verdict: control=stable results=identical
kernel void exact_literal(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = a[i] > 0.0 ? a[i] * 3.0 : b[i] + 1.0;
}
