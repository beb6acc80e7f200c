// Waiting for a copy does not wait for the other work-items' atomics.
// verdict: results=undecided|differ
kernel void wait_among_atomics(global int *out, global const int *in)
{
    local int count, tile[4];
    if (get_local_id(0) == 0) count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t copied = async_work_group_copy(tile, in, 4, 0);
    atomic_inc(&count);
    wait_group_events(1, &copied);
    out[get_global_id(0)] = count + tile[0];
}
