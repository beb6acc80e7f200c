// An explicit ON is the default, which reaches across statements.
// verdict: results=differ
#pragma OPENCL FP_CONTRACT ON
kernel void pragma_on(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    float p = a[i] * b[i];
    out[i] = p + c[i];
}
