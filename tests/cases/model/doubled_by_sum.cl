// x + x is 2 * x, which does not overflow when it is fused.
// flags: --range 'x=[2e38,3e38]' --range 'c=[-3e38,-2e38]'
// verdict: results=differ
kernel void doubled_by_sum(global float *out, float x, float c) { *out = (x + x) + c; } // expect: nonfinite-flip
