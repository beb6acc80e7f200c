// Two stages that are right for every width give no warning.
// options: -cl-std=CL2.0
// flags: --local-size 64
// quiet
// verdict: results=undecided|identical
kernel void any_width_max(global const float *in, global float *out)
{
    local float part[64];
    float top = sub_group_reduce_max(in[get_global_id(0)]);
    if (get_sub_group_local_id() == 0)
        part[get_sub_group_id()] = top;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) != 0)
        return;
    for (uint k = 1; k < get_num_sub_groups(); k++)
        top = fmax(top, part[k]);
    out[get_group_id(0)] = top;
}
