// The closed form holds where a test that depends on the launch fills the tile.
// flags: --local-size 128 --range 'in=[0,1]' --tolerance abs:2e-3
// verdict: control=stable results=within-tolerance
kernel void guarded_scan(global const float *in, uint count, local float *run, global float *out)
{
    uint me = get_local_id(0), i = get_global_id(0);
    if (i < count)
        run[me] = 0.3f * in[i] + 0.1f;
    else
        run[me] = 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me == 0)
        for (uint k = 1; k < get_local_size(0); k++)
            run[k] += run[k - 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < count)
        out[i] = run[me];
}
