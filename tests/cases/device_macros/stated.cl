// A macro that the options state is the same everywhere.
// options: -UFP_FAST_FMAF -D__NV_CL_C_VERSION=120
// verdict: results=identical
kernel void pick(global const float *a, global const float *b, global float *out)
{
    size_t i = get_global_id(0);
#if defined(FP_FAST_FMAF) || !defined(__NV_CL_C_VERSION)
    out[i] = a[i];
#else
    out[i] = b[i];
#endif
}
