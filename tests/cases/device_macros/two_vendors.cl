// No device is of two kinds.
// verdict: results=identical
kernel void pick(global const float *a, global const float *b, global float *out)
{
    size_t i = get_global_id(0);
#if defined(__NV_CL_C_VERSION) && defined(cl_amd_media_ops)
    out[i] = a[i];
#else
    out[i] = b[i];
#endif
}
