// On a device without doubles, the first product is subnormal.
// flags: --subnormals --range 'x=[1e-30,2e-30]' --tolerance rel:1e-3
// verdict: results=undecided|differ
kernel void flushed_as_float(global float *out, float x) { *out = x * 1e-9 * 1e9; }
