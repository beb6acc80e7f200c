// Fast math may compute expm1 as exp(x) - 1.
// options: -cl-std=CL2.0 -cl-fast-relaxed-math
// flags: --range 'a=[1e-6,1e-5]' --tolerance rel:1e-2
// verdict: results=differ
kernel void relaxed_formula(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = expm1(a[i]); // expect: result-drift medium
}
