// 1.0 - 0.9 is 0.1f after a fold in double, and 0.10000002f after one in float.
// flags: --range 'x=[0,1]' --tolerance abs:1e-6
// verdict: control=stable results=within-tolerance
kernel void folded_within_tolerance(global float *out, float x) { *out = x * (float)(1.0 - 0.9); }
