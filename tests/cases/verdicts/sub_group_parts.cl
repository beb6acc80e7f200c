// Data decides which work-items of a sub-group reach its barrier.
// options: -cl-std=CL2.0
// verdict: results=undecided
kernel void sub_group_parts(global const int *in, global int *out)
{
    size_t i = get_global_id(0);
    if (in[i] * 7 == 70007)
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = in[i];
}
