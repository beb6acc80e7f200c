// An even and an odd element are never one value, so their sum is no product that could be fused.
// verdict: control=stable results=identical
kernel void pairs(global const float *x, global float *out, int n)
{
    float sum = 0;
    for (int step = 1; step < n; step *= 3)
        sum = (x[2 * step] + x[2 * n + 1]) + sum;
    out[get_global_id(0)] = sum;
}
