// Without fast math a sum keeps its order.
// verdict: control=stable results=identical
// solvers-alone
kernel void sum_as_written(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = a[i] + b[i] + c[i];
}
