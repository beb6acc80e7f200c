// Before OpenCL C 2.0, unsafe math frees these too.
// options: -cl-unsafe-math-optimizations
// flags: --effort quick
// verdict: results=undecided|differ
kernel void rest(global float *out, float x, float y) { *out = remainder(x, y); }
kernel void fraction(global float *out, float x) { float whole; *out = fract(x, &whole); }
kernel void scaled(global float *out, float x, int n) { *out = ldexp(x, n); }
kernel void rounded(global float *out, float x) { *out = round(x); }
kernel void fused(global float *out, float x, float y, float z) { *out = fma(x, y, z); }
kernel void exponent(global int *out, float x) { int e; frexp(x, &e); *out = e; }
