// verdict: results=undecided
// says: misaligned in every launch
kernel void always_misaligned(global float4 *out, global const float *in)
{
    size_t i = get_global_id(0);
    out[i] = *(global const float4 *)(in + 4 * i + 1);
}
