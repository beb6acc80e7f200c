// A vectoriser regroups across iterations.
// flags: --allow reassociation
// verdict: results=differ
// says: partial sums
kernel void partial_sums(global const float *a, uint n, global float *out)
{
    size_t i = get_global_id(0);
    float sum = 0.0f;
    for (uint k = 0; k < n; k++)
        sum += a[i * n + k];
    out[i] = sum;
}
