// A compiler may ignore each of these, and then fuses.
// verdict: results=differ
kernel void clang_off(global float *out, float a, float b, float c)
{
#pragma clang fp contract(off)
    *out = a * b + c;
}
kernel void clang_on(global float *out, float a, float b, float c)
{
#pragma clang fp contract(on)
    float p = a * b;
    *out = p + c;
}
kernel void precise(global float *out, float a, float b, float c)
{
#pragma float_control(precise, on)
    float p = a * b;
    *out = p + c;
}
kernel void by_operator(global float *out, float a, float b, float c)
{
    _Pragma("STDC FP_CONTRACT OFF")
    *out = a * b + c;
}
// And one that heeds this fuses despite the OFF.
#pragma OPENCL FP_CONTRACT OFF
kernel void on_again(global float *out, float a, float b, float c)
{
#pragma STDC FP_CONTRACT ON
    *out = a * b + c;
}
