// A host may pass NULL for a buffer.
// verdict: results=undecided
// says: no witness passes NULL
kernel void null_buffer(global float *out, global const float *bias, float a, float b, float c)
{
    size_t i = get_global_id(0);
    out[i] = bias ? bias[i] : a * b + c;
}
