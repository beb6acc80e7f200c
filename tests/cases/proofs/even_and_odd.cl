// An even and an odd element are never one, so their sum is no product.
// verdict: results=identical
kernel void even_and_odd(global const float *a, global const float *c, global float *out)
{
    int i = get_global_id(0), j = 0;
    for (int k = 0; k < 2; k++)
        j += k;
    out[i] = (a[2 * j] + a[2 * i + 1]) + c[i];
}
