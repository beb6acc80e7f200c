// A compiler may forward the store to the load and fuse, so this is no proof.
// flags: --effort quick --range 'a=[1,2]' --range 'b=[1,2]' --range 'c=[1,2]'
// verdict: results=undecided|differ
kernel void through_memory(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = a[i] * b[i];
    out[i] += c[i];
}
