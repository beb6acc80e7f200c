// Each wrapper is the identity, which a compiler folds before it fuses.
// verdict: results=differ
kernel void least(global float *out, float a, float b, float c) { float p = a * b; *out = fmin(p, p) + c; }
kernel void own_sign(global float *out, float a, float b, float c) { float p = a * b; *out = copysign(p, p) + c; }
kernel void unscaled(global float *out, float a, float b, float c) { *out = ldexp(a * b, 0) + c; }
kernel void plus_nothing(global float *out, float a, float b, float c) { *out = as_float(as_uint(a * b) + 0u) + c; }
