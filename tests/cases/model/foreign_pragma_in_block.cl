// A compiler may ignore the pragma in a block too.
// flags: -cl-std=CL2.0
// verdict: results=differ
kernel void in_block(global float *out, float a)
{
#pragma clang fp contract(off)
    float (^f)(float) = ^(float x) { return x * x + 1.0f; };
    *out = f(a);
}
