// A device without doubles skips the pragma, and compares in float.
// verdict: control=flips
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
kernel void above(global const float *x, global int *out)
{
    size_t i = get_global_id(0);
    out[i] = x[i] > 0.1; // expect: branch-flip
}
