// The dot product of a unit vector with itself can round to above 1.
// verdict: results=differ
// cldrift: unit n
kernel void unit_vectors(global const float3 *n, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = acos(dot(n[i], n[i])); // expect: nonfinite-flip high // expect: result-drift
}
