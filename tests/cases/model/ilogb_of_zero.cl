// FP_ILOGB0 is INT_MIN or -INT_MAX.
// flags: --range 'x=[0,1]'
// verdict: results=differ
kernel void ilogb_of_zero(global int *out, float x) { *out = ilogb(x); } // expect: index-flip
