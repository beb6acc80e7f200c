// options: -cl-std=CL2.0
#pragma OPENCL FP_CONTRACT OFF
kernel __attribute__((reqd_work_group_size(16, 1, 1))) void tree_dot(global const float2 *v, global float *out)
{
    local float tile[16];
    size_t lid = get_local_id(0), i = get_global_id(0);
    tile[lid] = v[i].x * v[i].y + 1.0f;
    // tree
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint step = 8; step > 0; step /= 2) {
        if (lid < step)
            tile[lid] += tile[lid + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lid == 0)
        out[get_group_id(0)] = tile[0];
    // end of tree
}
