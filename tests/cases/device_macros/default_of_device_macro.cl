// A default does not make the name the source's own.
// verdict: results=differ
#ifndef FP_FAST_FMAF
#define FP_FAST_FMAF 0
#endif
kernel void pick(global const float *a, global const float *b, global float *out)
{
    size_t i = get_global_id(0);
#if FP_FAST_FMAF
    out[i] = a[i]; // expect: result-drift medium
#else
    out[i] = b[i];
#endif
}
