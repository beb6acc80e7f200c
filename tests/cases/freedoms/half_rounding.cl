// Half arithmetic may round toward zero.
// verdict: results=differ
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void half_rounding(global const half *a, global const half *b, global const half *c, global half *out)
{
    size_t i = get_global_id(0);
    out[i] = a[i] + b[i]; // expect: result-drift
}
