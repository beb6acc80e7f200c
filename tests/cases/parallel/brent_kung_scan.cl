// Fifteen steps would double a plain invariant fifteen times. The sums have only 256 terms.
// flags: --local-size 256 --range 'in=[0,1]' --tolerance abs:5e-4
// verdict: control=stable results=within-tolerance
// sums: Brent-Kung scan
kernel void brent_kung_scan(global const float *in, local float *run, global float *out)
{
    uint me = get_local_id(0), n = get_local_size(0);
    float x = in[get_global_id(0)];
    run[me] = 0.3f * x * x + 0.7f * x;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint gap = 1; gap < n; gap *= 2) {
        if ((me + 1) % (2 * gap) == 0)
            run[me] += run[me - gap];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (uint gap = n / 4; gap > 0; gap /= 2) {
        if ((me + 1) % (2 * gap) == 0 && me + gap < n)
            run[me + gap] += run[me];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = run[me];
}
