// A stream program in three steps. Where the numbers can part depends on the step, not on the number of work-items.

// A map has no communication, so one symbolic work-item stands for all. Only its own arithmetic can drift.
// cldrift: range in [0, 1]
// cldrift: tolerance abs:1e-6
kernel void stream_map(global const float *in, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = 0.8f * in[i] + 0.1f;
}

// A gather at a computed position turns a last-bit difference into another element.
// cldrift: range position [0, 1]
kernel void stream_gather(global const float *position, global const float *table, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = table[(int)(position[i] / 0.01f)];
}

// A tree has the same order on every platform. The strided loop before it makes that order follow the group size.
kernel void stream_reduce(global const float *in, uint n, local float *part, global float *out)
{
    uint me = get_local_id(0), size = get_local_size(0);
    float mine = 0.0f;
    for (uint k = me; k < n; k += size)
        mine += in[get_group_id(0) * n + k];
    part[me] = mine;
    for (uint gap = size / 2; gap > 0; gap /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < gap)
            part[me] += part[me + gap];
    }
    if (me == 0)
        out[get_group_id(0)] = part[0];
}
