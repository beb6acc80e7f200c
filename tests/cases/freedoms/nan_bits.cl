// The sign of a NaN that arithmetic made is the device's own.
// options: -cl-fp32-correctly-rounded-divide-sqrt
// verdict: results=differ
kernel void nan_bits(global const float *a, global uint *out)
{
    size_t i = get_global_id(0);
    out[i] = as_uint(sqrt(a[i])); // expect: result-drift
}
