// flags: --forbid device-macros
// verdict: control=stable results=identical
kernel void pick(global const float *a, global const float *b, global float *out)
{
    size_t i = get_global_id(0);
#if defined(FP_FAST_FMAF)
    out[i] = a[i];
#else
    out[i] = b[i];
#endif
}
