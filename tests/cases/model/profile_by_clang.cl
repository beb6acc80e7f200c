// PoCL fuses only what Clang makes an llvm.fmuladd, and that is none of these products.
// flags: --platforms ieee,pocl-cpu
// verdict: results=identical
#define TWO_STEPS(a, b, c) ({ float t = a * b; t + c; })
kernel void assigned(global float *out, float a, float b, float c) { float t; *out = (t = a * b) + c; }
kernel void in_macro(global float *out, float a, float b, float c) { *out = TWO_STEPS(a, b, c); }
kernel void swizzled(global float *out, float2 a, float2 b, float c) { *out = (a * b).x + c; }
kernel void literal(global float2 *out, float a, float b, float2 c) { *out = (float2)(a * b, b * b) + c; }
kernel void times_one(global float *out, float a, float b, float c) { *out = a * b * 1.0f + c; }
kernel void half_first(global float *out, float a, float b, float c) { *out = c * 0.5f + a * b; }
