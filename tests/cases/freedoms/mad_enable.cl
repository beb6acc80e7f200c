// The option overrides the pragma.
// options: -cl-mad-enable
// verdict: results=differ
#pragma OPENCL FP_CONTRACT OFF
kernel void mad_enable(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = a[i] * b[i] + c[i];
}
