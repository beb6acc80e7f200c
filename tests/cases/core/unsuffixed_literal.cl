// 0.1 is a double on one device and a float on another.
// verdict: control=stable results=differ
// solvers-alone
kernel void unsuffixed_literal(global const float *a, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = a[i] * 0.1; // expect: result-drift
}
