// options:
// harmless: enable mad, because there is no product outside an fma
kernel void horner(global const float *x, global const float *c, int n, global float *out)
{
    // cldrift: range x [-1, 1]
    // cldrift: range c [-1, 1]
    // cldrift: range n [0, 8]
    size_t i = get_global_id(0);
    float sum = fma(x[i], x[i], c[0]);
    for (int k = 1; k <= n; k++)
        sum = fma(sum, x[i], c[k]);
    out[i] = sum;
}
