// The sign of that zero shows in copysign.
// verdict: results=differ
kernel void zero_sign_shows(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = copysign(1.0f, fmin(a[i], b[i])); // expect: result-drift
}
