// A doubling that is fused into the sum does not overflow, and a built-in may hold the sum.
// flags: --effort quick
// verdict: results=undecided|differ
kernel void by_ldexp(global float *out, float a, float c) { *out = ldexp(a, 1) + c; }
kernel void by_difference(global float *out, float a, float c) { *out = (a - -a) + c; }
kernel void times_a_sign(global float *out, float a, float c) { *out = fma(a * a, sign(c), c); }
kernel void inside_fract(global float *out, float a, float b) { float whole; *out = fract(a * b, &whole); }
kernel void inside_modf(global float *out, float a, float b) { float whole; *out = modf(a * b, &whole); }
