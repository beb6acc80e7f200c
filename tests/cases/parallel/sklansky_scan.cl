// Each half takes the total of the half before it.
// flags: --local-size 256 --range 'in=[0,1]' --tolerance abs:5e-4
// verdict: control=stable results=within-tolerance
// sums: Sklansky scan
kernel void sklansky_scan(global const float *in, local float *run, global float *out)
{
    uint me = get_local_id(0), n = get_local_size(0);
    float x = in[get_global_id(0)];
    run[me] = 0.3f * x * x + 0.7f * x;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint span = 1; span < n; span *= 2) {
        if (me & span)
            run[me] += run[me / span * span - 1];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = run[me];
}
