// mad() may fuse whatever the pragma says.
// verdict: control=stable results=differ
// solvers-alone
#pragma OPENCL FP_CONTRACT OFF
kernel void mad_ignores_pragma(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = mad(a[i], b[i], c[i]); // expect: result-drift
}
