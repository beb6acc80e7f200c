// No two of these terms are one value.
// verdict: results=identical
#define ARGS global const float *a, global const float *b, global float *out, int n
kernel void neighbours(ARGS) { size_t i = get_global_id(0); out[i] = a[i] + a[i + 1] + a[i + 2]; }
kernel void rows(ARGS) { int i = get_global_id(0); out[i] = a[i - n] + a[i + n] + a[i]; }
kernel void two_buffers(ARGS) { size_t i = get_global_id(0); out[i] = a[i] + b[i] + a[i + 1]; }
kernel void from_the_first(ARGS) { float s = a[0]; for (int k = 1; k < n; k++) s += a[k]; out[get_global_id(0)] = s; }
kernel void in_pairs(ARGS) { float s = 0; for (int k = 0; k < n; k++) s += a[2 * k] + a[2 * k + 1]; out[get_global_id(0)] = s; }
