// Either zero is the same result.
// verdict: control=stable results=identical
kernel void stored_zero(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = fmin(a[i], b[i]);
}
