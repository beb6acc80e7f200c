// One work-item does all the additions, so the depth is the size.
// flags: --local-size 256 --range 'in=[0,1]' --tolerance abs:5e-3
// verdict: control=stable results=within-tolerance
// sums: serial scan
kernel void serial_scan(global const float *in, local float *run, global float *out)
{
    uint me = get_local_id(0), n = get_local_size(0);
    float x = in[get_global_id(0)];
    run[me] = 0.3f * x * x + 0.7f * x;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me == 0)
        for (uint k = 1; k < n; k++)
            run[k] += run[k - 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = run[me];
}
