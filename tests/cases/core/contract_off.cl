// The pragma removes the only freedom.
// verdict: control=stable results=identical
// solvers-alone
#pragma OPENCL FP_CONTRACT OFF
kernel void contract_off(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = a[i] * b[i] + c[i];
}
