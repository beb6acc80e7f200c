// All of the group waits, but the fence reaches only a sub-group.
// options: -cl-std=CL2.0
// flags: --local-size 64
// verdict: control=stable results=undecided
kernel void narrow_fence(global int *shared, global int *out)
{
    size_t i = get_global_id(0), lane = get_local_id(0);
    shared[i] = i;
    work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_sub_group);
    out[i] = shared[i - lane + (lane ^ 32)];
}
