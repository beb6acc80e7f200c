// flags: --engine smt
// verdict: results=undecided|differ
kernel void asked_dimension(global ulong *out, float a, float b, float c)
{
    out[get_global_id(0)] = get_global_size(as_uint(a * b + c) & 1);
}
