// An out-of-range conversion saturates on one device and wraps on another.
// flags: --range 'a=[-10,10]'
// verdict: results=differ
// solvers-alone
kernel void negative_to_unsigned(global const float *a, global uint *out)
{
    size_t i = get_global_id(0);
    out[i] = (uint)a[i]; // expect: index-flip medium
}
