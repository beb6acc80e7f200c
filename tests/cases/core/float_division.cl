// Single-precision division may be 2.5 ulp off.
// verdict: control=stable results=differ
// solvers-alone
// quiet
kernel void float_division(global const float *a, global const float *b, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = a[i] / b[i]; // expect: result-drift
}
