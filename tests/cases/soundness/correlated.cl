// Both terms move together, so most of their gap cancels. Taken apart, they would allow 0.045.
// flags: --range 'a=[1000,1001]' --range 'b=[1000,1001]' --range c=1e6 --tolerance abs:0.005
// verdict: control=stable results=within-tolerance
kernel void correlated(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    float t = a[i] * b[i] - c[i];
    out[i] = t * 0.75f - t * 0.7f;
}
