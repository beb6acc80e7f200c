// Two orders of this sum can be several ulps of 128 apart. A tolerance that is proved for a launch this large ends the
// search, so no witness hides a wrong proof.
// options: -cl-std=CL2.0
// flags: --local-size 256 --global-size 1048576 --range 'in=[0,1]' --tolerance abs:2e-5
// verdict: results=differ|undecided
kernel void collective_past_tolerance(global const float *in, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = work_group_reduce_add(in[i]);
}
