// Errors pile up, so no bound holds for every length.
// flags: --effort quick --range 'a=[0,1]' --tolerance abs:1e-3
// verdict: results=undecided|differ
kernel void growing_gap(global const float *a, uint n, global float *out)
{
    size_t i = get_global_id(0);
    float sum = 0.0f;
    for (uint k = 0; k < n; k++)
        sum += 0.3f * a[k];
    out[i] = sum;
}
