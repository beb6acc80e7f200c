// Each of these is undefined for some operands, and a proof has to say so.
// verdict: results=identical
// assumes: defined-integers
kernel void crossed(global uint *out, uint x, uint limit) { *out = clamp(x, 1u, limit); }
kernel void overflows(global int *out, int x) { *out = x + 1 > x; }
