// No half has this value, but a product that stays in float can.
// flags: --range 'a=[1,2]' --range 'b=[1,2]'
// verdict: control=undecided|flips
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void half_never_rounded(global int *out, half a, half b)
{
    float product = a * b;
    *out = product == 1.001953125f + 0x1p-20f;
}
