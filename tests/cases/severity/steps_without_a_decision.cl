// A quotient that is one ulp low moves each of these by a whole period or cell.
kernel void wrap(global const float *x, global float *wrapped, float period)
{
    size_t i = get_global_id(0);
    wrapped[i] = x[i] - period * floor(x[i] / period); // expect: result-drift medium
}

kernel void snap(global const float *x, global float *cell, float width)
{
    size_t i = get_global_id(0);
    cell[i] = floor(x[i] / width); // expect: result-drift medium
}

kernel void side(global const float *a, global const float *b, global float *which)
{
    size_t i = get_global_id(0);
    which[i] = sign(a[i] * a[i] - b[i] * b[i]); // expect: result-drift medium
}
