// Every value takes in the one a power of two before it.
// flags: --local-size 256 --range 'in=[0,1]' --tolerance abs:5e-4
// verdict: control=stable results=within-tolerance
// sums: Kogge-Stone scan
kernel void kogge_stone_scan(global const float *in, local float *run, global float *out)
{
    uint me = get_local_id(0), n = get_local_size(0);
    float x = in[get_global_id(0)];
    run[me] = 0.3f * x * x + 0.7f * x;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint gap = 1; gap < n; gap *= 2) {
        float left = me >= gap ? run[me - gap] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
        run[me] += left;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = run[me];
}
