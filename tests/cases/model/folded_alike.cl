// These fold to the same numbers in double and in float.
// verdict: control=stable results=identical
constant float weights[2] = {0.1, 1.0 / 4.0};
kernel void quarter(global float *out, float x) { *out = x * (float)(1.0 / 4.0); }
kernel void whole(global int *out) { *out = 10.0 / 4.0; }
kernel void table(global float *out, uint i) { *out = weights[i & 1]; }
