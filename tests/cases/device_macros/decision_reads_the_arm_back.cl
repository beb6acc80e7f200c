// The value reaches the comparison through memory.
// verdict: control=undecided results=differ
#pragma OPENCL FP_CONTRACT OFF
kernel void above(global const float *a, global float *x, global float *seen)
{
    size_t i = get_global_id(0);
#ifdef FP_FAST_FMAF
    x[i] = fma(a[i], 3.0f, 1.0f);
#else
    x[i] = a[i] * 3.0f + 1.0f;
#endif
    if (x[i] > 1e9f) seen[i] = a[i];
}
