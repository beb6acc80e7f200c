// The operations are the same, but one device may fuse them.
// verdict: results=differ
#ifndef __NV_CL_C_VERSION
#pragma OPENCL FP_CONTRACT OFF
#endif
kernel void multiply_add(global const float *a, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = a[3 * i] * a[3 * i + 1] + a[3 * i + 2]; // expect: result-drift
}
