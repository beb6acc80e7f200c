// Halving is exact only while no subnormal arises.
// flags: --subnormals --forbid subnormals
// verdict: results=undecided|differ
kernel void halved_subnormal(global float *out, float x, float y) { *out = 0.5f * x + y; }
