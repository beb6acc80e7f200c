// The other arm of the #ifdef goes unseen.
// verdict: control=stable results=identical
// assumes: same-source
kernel void device_macro(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    #ifdef FP_FAST_FMAF
    out[i] = a[i];
    #else
    out[i] = b[i];
    #endif
}
