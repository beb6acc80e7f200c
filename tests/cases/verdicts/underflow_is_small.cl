// A flushed result is nearer than the least normal float, which no absolute tolerance minds.
// flags: --range 'd=[0,12]' --tolerance abs:1e-5
// verdict: results=within-tolerance
kernel void bell(global const float *d, global float *w)
{
    size_t i = get_global_id(0);
    w[i] = exp(-d[i] * d[i]);
}
