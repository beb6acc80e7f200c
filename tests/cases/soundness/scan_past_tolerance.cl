// The closed form of a scan has to grow with the group. A tolerance that is proved for a launch this large ends the
// search, so no witness hides a wrong proof.
// flags: --local-size 256 --global-size 1048576 --range 'in=[0,1]' --tolerance abs:5e-6
// verdict: results=differ|undecided
kernel void scan_past_tolerance(global const float *in, local float *run, global float *out)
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
