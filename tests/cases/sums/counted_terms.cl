// The tests on the way limit the terms of each element to about 1,000, in launches of any size.
// flags: --range 'x=[0,1]' --range total=0 --range 'n=[0,1000]' --local-size 250 --tolerance rel:3e-4
// verdict: results=within-tolerance
void add(volatile global float *p, float v)
{
    float old;
    do
        old = *p;
    while (atomic_cmpxchg((volatile global int *)p, as_int(old), as_int(old + v)) != as_int(old));
}

kernel void guarded(global const float *x, int n, global float *total)
{
    int i = get_global_id(0);
    if (i < n)
        add(total, x[i]);
}

kernel void strided(global const float *x, int n, global float *total)
{
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        add(total, x[i]);
}

kernel void for_each_group(global const float *x, global float *total)
{
    for (int k = 0; k < 4; k++)
        add(&total[get_group_id(0)], x[4 * get_global_id(0) + k]);
}

kernel void by_halving(global const float *x, global float *total)
{
    for (int k = 8; k > 1; k /= 2)
        add(&total[get_group_id(0)], x[8 * get_global_id(0) + k]);
}

kernel void clipped_terms(global const float *x, int n, global float *total)
{
    int i = get_global_id(0);
    if (i < n) {
        float v = x[i] * x[i + 1] + 1.0f;
        add(total, v > 1.5f ? 1.5f : v);
    }
}
