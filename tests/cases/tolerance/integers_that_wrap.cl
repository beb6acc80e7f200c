// Two integers that are one apart are far apart once one of them has wrapped round.
// flags: --range 'x=[0,3]' --range 'rate=[0.5,2]' --tolerance abs:4
// verdict: results=differ
kernel void wraps(global const float *x, float rate, global float *out)
{
    size_t i = get_global_id(0);
    uchar level = (int)(x[i] / rate + 255.0f); // expect: index-flip
    out[i] = level;
}
