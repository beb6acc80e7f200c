// Two networks for the running total of squares. Each has a fixed order, so only the fused square can drift, and the
// bound follows the network's depth. `cldrift dump symmetry` names them.

// cldrift: range in [0, 1]
// cldrift: tolerance abs:5e-4
kernel __attribute__((reqd_work_group_size(256, 1, 1)))
void kogge_stone(global const float *in, global float *out)
{
    local float run[256];
    uint me = get_local_id(0);
    float x = in[get_global_id(0)];
    run[me] = x * x + 0.01f;
    for (uint gap = 1; gap < 256; gap *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        float left = me >= gap ? run[me - gap] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
        run[me] += left;
    }
    out[get_global_id(0)] = run[me];
}

// A quarter of the additions, at nearly twice the depth.
// cldrift: range in [0, 1]
// cldrift: tolerance abs:5e-4
kernel __attribute__((reqd_work_group_size(256, 1, 1)))
void brent_kung(global const float *in, global float *out)
{
    local float run[256];
    uint me = get_local_id(0);
    float x = in[get_global_id(0)];
    run[me] = x * x + 0.01f;
    for (uint gap = 1; gap < 256; gap *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if ((me + 1) % (2 * gap) == 0)
            run[me] += run[me - gap];
    }
    for (uint gap = 64; gap > 0; gap /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if ((me + 1) % (2 * gap) == 0 && me + gap < 256)
            run[me + gap] += run[me];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = run[me];
}
