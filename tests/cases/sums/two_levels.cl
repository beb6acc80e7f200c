// Each group adds once, so the total has 64 terms and not 4,096.
// flags: --range 'x=[0,1]' --range total=0 --local-size 64 --global-size 4096 --tolerance abs:0.1
// verdict: results=within-tolerance
void add(volatile global float *p, float v)
{
    float old;
    do
        old = *p;
    while (atomic_cmpxchg((volatile global int *)p, as_int(old), as_int(old + v)) != as_int(old));
}

void add_local(volatile local float *p, float v)
{
    float old;
    do
        old = *p;
    while (atomic_cmpxchg((volatile local int *)p, as_int(old), as_int(old + v)) != as_int(old));
}

kernel void local_then_global(global const float *x, global float *total)
{
    local float sum;
    if (get_local_id(0) == 0)
        sum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    add_local(&sum, x[get_global_id(0)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == get_local_size(0) - 1)
        add(total, sum);
}

kernel void mean_of_group(global const float *x, global float *out)
{
    local float sum;
    if (get_local_id(0) == 0)
        sum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    add_local(&sum, x[get_global_id(0)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = x[get_global_id(0)] - sum / 64;
}

kernel void local_bins(global const float *x, global const uchar *bin, global float *total)
{
    local float sums[64];
    size_t l = get_local_id(0);
    sums[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    add_local(&sums[bin[get_global_id(0)] & 63], x[get_global_id(0)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    add(&total[l], sums[l]);
}

kernel void tree_then_global(global const float *x, global float *total)
{
    local float tile[64];
    size_t l = get_local_id(0);
    tile[l] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t s = 32; s > 0; s /= 2) {
        if (l < s)
            tile[l] += tile[l + s];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (l == 0)
        add(total, tile[0]);
}
