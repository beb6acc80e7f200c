// Scaling down is exact only while no subnormal arises.
// flags: --subnormals --forbid subnormals
// verdict: results=undecided|differ
kernel void scaled_subnormal(global float *out, float x, float y) { *out = ldexp(x, -1) + y; }
