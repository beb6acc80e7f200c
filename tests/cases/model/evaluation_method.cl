// Clang computes this in double, and another compiler in float.
// verdict: results=undecided
// undecided: unsupported
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void evaluation_method(global float *out, float a, float b, float c)
{
#pragma clang fp eval_method(double)
    *out = a + b + c;
}
