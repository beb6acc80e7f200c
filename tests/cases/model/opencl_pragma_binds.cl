// Whether or not a compiler heeds the other pragma, contraction is off.
// verdict: results=identical
kernel void by_operator(global float *out, float a, float b, float c)
{
    _Pragma("OPENCL FP_CONTRACT OFF")
    *out = a * b + c;
}
#pragma OPENCL FP_CONTRACT OFF
#pragma STDC FP_CONTRACT OFF
kernel void both(global float *out, float a, float b, float c) { *out = a * b + c; }
kernel void clang_too(global float *out, float a, float b, float c)
{
#pragma clang fp contract(off)
    *out = a * b;
    *out += a * c;
}
