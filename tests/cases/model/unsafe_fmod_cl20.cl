// From OpenCL C 2.0, a function that the table for unsafe math does not list keeps its bound.
// options: -cl-std=CL2.0 -cl-fast-relaxed-math
// flags: --range 'x=[1,1e9]' --range 'y=[3,4]'
// verdict: results=identical
kernel void wrap(global float *out, float x, float y) { *out = fmod(x, y); }
