// verdict: results=differ
// says: with FP_FAST_FMAF
kernel void pick(global const float *a, global const float *b, global float *out)
{
    size_t i = get_global_id(0);
#if defined(FP_FAST_FMAF)
    out[i] = a[i]; // expect: result-drift medium
#else
    out[i] = b[i];
#endif
}
