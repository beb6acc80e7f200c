// The order of a collective scan decides a branch.
// options: -cl-std=CL2.0
// verdict: control=flips results=differ
kernel void collective_flip(global const float *in, float limit, global int *out)
{
    size_t i = get_global_id(0);
    out[i] = work_group_scan_inclusive_add(in[i]) > limit; // expect: order-dependence medium
}
