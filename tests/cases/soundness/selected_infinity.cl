// Under finite math, an Inf is undefined even where no arithmetic touches it.
// options: -cl-finite-math-only
// verdict: results=undecided|differ
float beyond(void) { return INFINITY; }
kernel void selected(global float *out, float x, int inside) { *out = inside ? x : INFINITY; }
kernel void returned(global float *out) { *out = beyond(); }
