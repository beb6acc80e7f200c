// No path leads from the atomic to the read, or back, and still they share a phase.
// verdict: results=differ
kernel void read_beside_atomics(global int *out)
{
    local int n;
    if (get_local_id(0) == 0)
        n = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        out[get_group_id(0)] = n; // expect: order-dependence
    else
        atomic_inc(&n);
}
