// An optimiser sees through each of these, and may fuse the product.
// flags: --range 'a=[1,2]' --range 'b=[1,2]' --range 'c=[-2,-1]'
// verdict: results=undecided|differ
constant float weights[2] = {1, 2};
kernel void fma_by_one(global float *out, float a, float b, float c) { *out = fma(a * b, 1.0f, c); }
kernel void mad_by_one(global float *out, float a, float b, float c) { *out = mad(1.0f, c, a * b); }
kernel void minus_zero(global float *out, float a, float b, float c) { *out = (a * b - 0.0f) + c; }
kernel void either_sign(global float *out, float a, float b, float c, int up) { *out = (up ? 1.0f : -1.0f) * (a * b) + c; }
kernel void from_table(global float *out, float a, float b, float c) { *out = weights[0] * (a * b) + c; }
kernel void packed(global float2 *out, float2 a, float2 b, float2 c) { *out = as_float2(as_ulong(a * b)) + c; }
kernel void sign_bit(global float *out, float a, float b, float c) { *out = as_float(as_uint(a * b) ^ 0x80000000u) - c; }
kernel void square(global float *out, float a, float c) { *out = fabs(a * a) + c; }
