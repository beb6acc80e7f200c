// The first work-item reads before the buffer, whatever the sizes.
// verdict: results=undecided
// undecided: vacuous
kernel void difference(global const int *in, global int *out, int n)
{
    int i = get_global_id(0);
    if (i < n)
        out[i] = in[i] ^ in[i - 1];
}
