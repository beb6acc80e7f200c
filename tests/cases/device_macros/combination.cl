// It takes three answers together.
// verdict: results=differ
// says: as on AMD
kernel void pick(global const float *a, global const float *b, global float *out)
{
    size_t i = get_global_id(0);
#if __AMDGCN_WAVEFRONT_SIZE == 32 && !defined(cl_khr_fp16)
    out[i] = a[i]; // expect: result-drift medium
#else
    out[i] = b[i];
#endif
}
