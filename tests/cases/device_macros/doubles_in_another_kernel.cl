// The file says `double`, but builds without it too.
// verdict: results=differ
#ifdef cl_khr_fp64
double twice(double x) { return 2 * x; }
#endif
kernel void tenth(global const float *x, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = x[i] * 0.1; // expect: result-drift
}
