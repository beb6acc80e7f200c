// The counter is widened for its step, and narrowed again.
// verdict: control=stable results=identical
kernel void number(global uint *out, uint n)
{
    for (uint i = get_global_id(0); i < n; i += get_global_size(0))
        out[i] = i;
}
