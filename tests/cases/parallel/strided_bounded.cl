// With the size fixed, the strided part and the tree are bounded for every length in a range.
// flags: --local-size 64 --range 'in=[0,1]' --range 'n=[0,10000]' --tolerance abs:0.2
// verdict: control=stable results=within-tolerance
// sums: strided reduction
kernel void strided_bounded(global const float *in, uint n, local float *part, global float *out)
{
    uint me = get_local_id(0), size = get_local_size(0);
    float mine = 0.0f;
    for (uint k = me; k < n; k += size)
        mine += 0.3f * in[get_group_id(0) * n + k];
    part[me] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint gap = size / 2; gap > 0; gap /= 2) {
        if (me < gap)
            part[me] += part[me + gap];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (me == 0)
        out[get_group_id(0)] = part[0];
}
