// Groups of one or two work-items do not race here, only because they never reach the race.
// verdict: results=differ
kernel void unrolled_warp(global const float *in, volatile local float *part, global float *out)
{
    uint me = get_local_id(0);
    part[me] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint gap = get_local_size(0) / 2; gap > 0; gap /= 2) {
        if (me < gap)
            part[me] += part[me + gap]; // expect: order-dependence high
        if (gap > 32)
            barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (me == 0)
        out[get_group_id(0)] = part[0];
}
