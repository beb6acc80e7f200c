// Under this pragma PoCL fuses across statements, which its profile does not say.
// flags: --platforms ieee,pocl-cpu
// verdict: results=undecided|differ
#pragma clang fp contract(fast)
kernel void two_statements(global float *out, float a, float b, float c) { float t = a * b; *out = t + c; }
