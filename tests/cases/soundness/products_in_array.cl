// Once the loops are unrolled, a compiler can fuse through the array.
// flags: --effort quick
// verdict: results=undecided|differ
kernel void products_in_array(global const float *in, global float *out)
{
    float t[4] = {0};
    for (int k = 0; k < 4; k++)
        t[k] = in[k] * in[k + 4];
    float sum = 0.0f;
    for (int k = 0; k < 4; k++)
        sum += t[k];
    *out = sum;
}
