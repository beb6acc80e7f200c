// Both sides of the first addition may be 0, which is no product that could be fused.
// verdict: control=stable results=identical
kernel void masked_sum(global const float *x, global const int *mask, global float *out, int n)
{
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += mask[k] ? x[k] : 0.0f;
    out[get_global_id(0)] = sum;
}
