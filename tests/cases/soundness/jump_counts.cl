// A flip moves the result by the whole step.
// flags: --range 'a=[1,2]' --range 'b=[1,2]' --range 'c=[1,2]' --tolerance abs:0.25
// verdict: control=flips results=differ
// least-gap: 0.5
kernel void jump_counts(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = a[i] * b[i] + c[i] > 4.0f ? 1.0f : 0.5f; // expect: branch-flip =medium
}
