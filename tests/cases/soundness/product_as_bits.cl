// A cast to bits and back does not stop fusing.
// flags: --effort quick --range 'a=[1,2]' --range 'b=[1,2]' --range 'c=[-2,-1]'
// verdict: results=undecided|differ
kernel void product_as_bits(int keep, float a, float b, float c, global float *out)
{
    *out = as_float(keep ? as_int(a * b) : 0) + c;
}
