// A barrier for sub-groups orders 32 lanes only where a sub-group has that many.
// options: -cl-std=CL2.0
// flags: --local-size 32
// verdict: results=differ
kernel void narrow_barrier(global const float *in, global float *out)
{
    local float part[32];
    uint me = get_local_id(0);
    part[me] = in[get_global_id(0)];
    for (uint gap = 16; gap > 0; gap /= 2) {
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        if (me < gap)
            part[me] += part[me + gap]; // expect: order-dependence high
    }
    if (me == 0)
        out[get_group_id(0)] = part[0];
}
