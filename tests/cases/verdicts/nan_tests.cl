// Each is a test for NaN or Inf, which fast math may remove.
// options: -cl-fast-relaxed-math
// verdict: control=flips|undecided
kernel void by_size(global const float *x, global int *out) { out[0] = fabs(x[0]) >= 0.0f; } // expect: branch-flip
kernel void by_limit(global const float *x, global int *out) { out[0] = x[0] < MAXFLOAT; }
kernel void by_zero(global const float *x, global int *out) { out[0] = x[0] * 0.0f == 0.0f; } // expect: branch-flip
