// Shipping compilers fuse a product into a sum in a later statement.
// verdict: control=stable results=differ
// solvers-alone
kernel void across_statements(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    float product = a[i] * b[i];
    out[i] = product + c[i]; // expect: result-drift
}
