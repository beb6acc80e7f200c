// A device may give more than seven bits of the quotient.
// flags: --range 'x=[0,1000]' --range 'y=[1,2]'
// verdict: results=undecided
kernel void remquo_high_bits(global int *out, float x, float y) { int q; remquo(x, y, &q); *out = q; }
