// Without that assumption it is not.
// verdict: results=differ
kernel void crossed_limits(global const float *a, float lo, float hi, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = clamp(a[i], lo, hi); // expect: result-drift
}
