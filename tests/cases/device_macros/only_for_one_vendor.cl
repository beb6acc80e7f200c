// No other device has this kernel.
// verdict: results=differ
#ifdef cl_amd_media_ops
kernel void reciprocal(global const float *a, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = __builtin_amdgcn_rcpf(a[i]); // expect: result-drift
}
#endif
