// Each first sum may be 2 * x, which does not overflow when it is fused.
// verdict: results=undecided|differ
#define ARGS global const float *a, global float *out, float c, int n
kernel void two_spellings(ARGS) { *out = (a[0] + *a) + c; }
kernel void two_indices(ARGS) { *out = (a[2 * n + 2] + a[(n + 1) << 1]) + c; }
kernel void two_pointers(ARGS) { global const float *next = a + 1; *out = (next[n] + a[n + 1]) + c; }
kernel void two_expressions(ARGS) { *out = (fabs(a[0]) + fabs(a[0])) + c; }
kernel void through_memory(ARGS) { float x = a[0]; out[1] = x; *out = (out[1] + x) + c; }
kernel void in_one_arm(ARGS) { *out = ((n > 0 ? a[0] : a[1]) + a[0]) + c; }
kernel void in_first_round(ARGS) { for (int k = 0; k < 4; k++) out[k] = (a[n] + a[n + k]) + c; }
kernel void as_a_start(ARGS) { float s = a[0]; for (int k = 0; k < 2; k++) s += a[k]; *out = s; }
