// Each of these makes a value of its own, so the sum cannot see the product.
// verdict: results=identical
kernel void whole(global float *out, float a, float b, float c) { *out = floor(a * b) + c; }
kernel void in_fma(global float *out, float a, float b, float c, float d) { *out = fma(c, d, a * b) + c; }
kernel void from_zero(global float *out, float a, float b, float c) { *out = fma(a, b, 0.0f) + c; }
kernel void narrowed(global float *out, double a, double b, float c) { *out = (float)(a * b) + c; }
kernel void as_sign(global float *out, float a, float b, float c) { *out = copysign(c, a * b) + a; }
kernel void pinned(global float *out, float a, float b, float c)
{
#pragma OPENCL FP_CONTRACT OFF
    float p = a * b;
    *out = fmax(p, p) + c;
}
