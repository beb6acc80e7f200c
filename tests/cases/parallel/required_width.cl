// A kernel that states its sub-group width may rely on it.
// options: -cl-std=CL2.0
// verdict: control=stable
// conditional: results=identical
// conditions: assume local-size.x % 16 == 0
kernel __attribute__((intel_reqd_sub_group_size(16)))
void required_width(global const float *in, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = sub_group_broadcast(in[i], 15);
}
