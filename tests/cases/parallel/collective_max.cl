// No order changes a maximum.
// options: -cl-std=CL2.0
// verdict: control=stable results=identical
kernel void collective_max(global const float *in, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = in[i] - work_group_reduce_max(in[i]);
}
