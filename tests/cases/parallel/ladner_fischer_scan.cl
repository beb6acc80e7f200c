// Pairs first, then a Sklansky scan of the pairs, then the values between.
// flags: --local-size 256 --range 'in=[0,1]' --tolerance abs:5e-4
// verdict: control=stable results=within-tolerance
// sums: Ladner-Fischer scan
kernel void ladner_fischer_scan(global const float *in, local float *run, global float *out)
{
    uint me = get_local_id(0), n = get_local_size(0);
    float x = in[get_global_id(0)];
    run[me] = 0.3f * x * x + 0.7f * x;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint span = 1; span < n; span *= 2) {
        if (me % 2 == 1 && (me & span))
            run[me] += run[me / span * span - 1];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (me % 2 == 0 && me > 0)
        run[me] += run[me - 1];
    out[get_global_id(0)] = run[me];
}
