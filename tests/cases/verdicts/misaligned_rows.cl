// Only the first work-item's address is that of a float4.
// verdict: results=undecided
// undecided: vacuous
kernel void window(global const float *in, global float4 *out)
{
    size_t i = get_global_id(0);
    out[i] = *(global const float4 *)(in + i);
}
