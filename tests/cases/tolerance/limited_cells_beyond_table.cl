// The position goes on beyond the last cell, and so do the fraction and the errors.
// flags: --range 'x=[0,40000]' --range 'table=[0,1]' --range 'step=[0.5,2]' --range 'n=[2,64]' --tolerance abs:1e-3
// verdict: results=differ
kernel void line(global const float *x, global const float *table, float step, int n, global float *out)
{
    size_t i = get_global_id(0);
    float at = x[i] / step;
    int cell = min((int)at, n - 2); // expect: index-flip
    float f = at - cell;
    out[i] = table[cell] * (1 - f) + table[cell + 1] * f; // expect: result-drift
}
