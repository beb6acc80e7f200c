// Halving is exact, but doubling can overflow unless it is fused.
// verdict: results=differ|undecided
kernel void doubling_overflows(global const float *x, global const float *y, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = 2.0f * x[i] + y[i];
}
