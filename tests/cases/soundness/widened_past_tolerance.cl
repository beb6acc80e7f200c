// The product is off by half an ulp of a float, not of the double that it is added in.
// flags: --range 'a=[1,2]' --range 'b=[1,2]' --range 'c=[1,2]' --tolerance abs:1e-12
// verdict: results=undecided|differ
kernel void direct(global double *out, float a, float b, double c) { *out = a * b + c; } // expect: result-drift
kernel void stored(global double *out, global double *kept, float a, float b, double c, int keep)
{
    kept[1] = a * b;
    *out = kept[keep & 1] + c;
}
