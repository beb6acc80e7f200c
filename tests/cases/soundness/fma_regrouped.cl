// Under unsafe math, fma is a product and a sum like any other.
// options: -cl-unsafe-math-optimizations
// flags: --range 'a=[1,2]' --range 'b=[1,2]' --range 'c=[1,2]'
// verdict: results=undecided|differ
kernel void factored(global float *out, float a) { *out = fma(a, 0.1f, a * 0.3f); }
kernel void cancelled(global float *out, float a, float b, float c) { *out = fma(a, b, c) - c; }
kernel void reordered(global float *out, float a, float b, float c) { *out = fma(a, b, b * c) + a; }
