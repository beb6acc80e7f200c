// The _sat conversions are defined for every input.
// verdict: control=stable results=identical
// solvers-alone
kernel void saturating_conversion(global const float *a, global uint *out)
{
    size_t i = get_global_id(0);
    out[i] = convert_uint_sat(a[i]);
}
