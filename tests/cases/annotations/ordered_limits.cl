// A clamp is defined when its limits are in order.
// verdict: control=stable results=identical
kernel void ordered_limits(global const float *a, float lo, float hi, global float *out)
{
    size_t i = get_global_id(0);
    // cldrift: assume lo < hi
    out[i] = clamp(a[i], lo, hi);
}
