// The arms differ only in a value that no decision sees.
// verdict: control=stable results=differ
#pragma OPENCL FP_CONTRACT OFF
kernel void scale(global const float *a, global float *out)
{
    size_t i = get_global_id(0);
    float x = a[i];
    if (x > 0.0f)
#ifdef FP_FAST_FMAF
        out[i] = fma(x, x, 1.0f);
#else
        out[i] = x * x + 1.0f;
#endif
}
