// Each build alone is stable, but they compare other values.
// verdict: control=undecided
#pragma OPENCL FP_CONTRACT OFF
kernel void above(global const float *a, global float *seen)
{
    size_t i = get_global_id(0);
#ifdef FP_FAST_FMAF
    float x = fma(a[i], 3.0f, 1.0f);
#else
    float x = a[i] * 3.0f + 1.0f;
#endif
    if (x > 1e9f) seen[i] = a[i];
}
