// Inlined, each product may be added to c alone, and be lost in it.
// options: -cl-std=CL2.0 -cl-fast-relaxed-math
// flags: --range 'a=[0,0.24]' --range 'b=[0,0.24]' --range 'c=[1100000,2000000]' --tolerance abs:0.2
// verdict: results=undecided|differ
kernel void dot_regrouped(global float *out, float4 a, float4 b, float c) { *out = c + dot(a, b); }
