// The sides of a clamp meet, so its flip adds next to nothing.
// flags: --range 'a=[1,2]' --range 'b=[1,2]' --range 'c=[1,2]' --tolerance abs:2e-6
// verdict: control=flips results=within-tolerance
// quiet
kernel void clamp_is_bounded(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    float v = a[i] * b[i] + c[i];
    if (v > 4.0f)
        v = 4.0f;
    out[i] = v;
}
