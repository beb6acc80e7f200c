// With fast math it does not.
// options: -cl-fast-relaxed-math
// verdict: control=stable results=differ
// solvers-alone
kernel void sum_fast_math(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = a[i] + b[i] + c[i]; // expect: result-drift
}
