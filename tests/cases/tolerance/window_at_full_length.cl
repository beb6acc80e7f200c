// Only a work-item far from both edges sums enough terms.
// flags: --range 'x=[0.5,2]' --range 'w=[0.5,2]' --range 'radius=[1,64]' --tolerance abs:8e-4
// verdict: results=differ
kernel void window(global const float *x, constant float *w, int radius, global float *out)
{
    int i = get_global_id(0), first = max(i - radius, 0), end = min(i + radius, (int)get_global_size(0));
    float sum = 0;
    for (int j = first; j < end; j++)
        sum += x[j] * w[j - first];
    out[i] = sum; // expect: result-drift
}
