// A comparison of untouched inputs is the same everywhere.
// verdict: control=stable results=identical
// solvers-alone
// quiet
kernel void compare_inputs(global const float *a, float limit, global float *out)
{
    size_t i = get_global_id(0);
    if (a[i] > limit)
        out[i] = a[i];
}
