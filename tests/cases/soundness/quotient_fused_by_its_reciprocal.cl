// One use of the quotient is fused as a product with the reciprocal, and the other is the division's own.
// flags: --range 'x=[5e7,1e8]' --tolerance abs:0.2
// verdict: results=differ
kernel void direct(global const float *x, global float *out)
{
    float share = x[get_global_id(0)] / 100;
    out[get_global_id(0)] = share - share; // expect: result-drift
}

kernel void chosen(global const float *x, int n, global float *out)
{
    float share = n > 0 ? x[get_global_id(0)] / 100 : 1;
    out[get_global_id(0)] = share - share; // expect: result-drift
}
