// The commonest line in any kernel: it drifts in the last bit, and nobody wants a warning for it.
// verdict: control=stable results=differ
// solvers-alone
// quiet
kernel void multiply_add(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = a[i] * b[i] + c[i]; // expect: result-drift
}
