// A collective computes, so its proof rests on what arithmetic's does.
// options: -cl-std=CL2.0
// verdict: results=identical
// assumes: finite-inputs no-subnormals
kernel void collective_assumes(global const float *x, global float *out)
{
    out[get_global_id(0)] = work_group_reduce_max(x[get_global_id(0)]);
}
