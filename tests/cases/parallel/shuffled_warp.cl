// Five shuffles sum 32 lanes, and a sub-group may have another width.
// options: -cl-std=CL2.0
// flags: --local-size 32
// verdict: results=differ
#pragma OPENCL EXTENSION cl_khr_subgroup_shuffle : enable
kernel void shuffled_warp(global const float *in, global float *out)
{
    float v = in[get_global_id(0)];
    for (uint mask = 16; mask > 0; mask /= 2)
        v += sub_group_shuffle_xor(v, mask); // expect: order-dependence medium
    if (get_local_id(0) == 0)
        out[get_group_id(0)] = v;
}
