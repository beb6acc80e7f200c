// Scaling down is exact, but it does not round the product that it scales; and scaling up may overflow.
// verdict: results=undecided|differ
#define ARGS global float *out, float a, float b, float c
kernel void by_one(ARGS) { *out = ldexp(a * b, 0) + c; }
kernel void by_half(ARGS) { *out = ldexp(a * b, -1) + c; }
kernel void down_and_up(ARGS) { *out = ldexp(ldexp(a * b, -1), 1) + c; }
kernel void up(ARGS) { *out = ldexp(a, 1) + c; }
