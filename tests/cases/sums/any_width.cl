// Every width adds the same terms, in another order.
// options: -cl-std=CL2.0
// flags: --range 'x=[0,1]' --range total=0 --range 'n=[0,300]' --local-size 64 --global-size 256 --tolerance abs:1e-2
// verdict: results=within-tolerance
// assumes: sub-group-widths
#define LANE get_sub_group_local_id()
#define LANES get_sub_group_size()
#define GROUP get_sub_group_id()
#define GROUPS get_num_sub_groups()
#define SHARE(v) local float part[64]; if (LANE == 0) part[GROUP] = v; barrier(CLK_LOCAL_MEM_FENCE)
#define GIVE(v) if (get_local_id(0) == 0) out[get_group_id(0)] = v

float by_shuffles(float v, uint first)
{
    for (uint step = first; step > 0; step /= 2)
        v += sub_group_shuffle_down(v, step);
    return v;
}

kernel void shuffles_twice(global const float *x, global float *out)
{
    float v = by_shuffles(x[get_global_id(0)] * x[get_global_id(0)], LANES / 2);
    SHARE(v);
    if (GROUP == 0) {
        v = by_shuffles(LANE < GROUPS ? part[LANE] : 0, LANES / 2);
        if (LANE == 0)
            out[get_group_id(0)] = sqrt(1 + v);
    }
}

kernel void strided_partials(global const float *x, int n, global float *out)
{
    float v = 0;
    for (int i = get_global_id(0); i < n; i += 256)
        v += x[i];
    v = sub_group_reduce_add(v);
    SHARE(v);
    v = 0;
    for (uint g = LANE; g < GROUPS; g += LANES)
        v += part[g];
    v = sub_group_reduce_add(v);
    GIVE(v / 64);
}

kernel void by_whole_group(global const float *x, int n, global float *out)
{
    int i = get_global_id(0);
    float v = sub_group_reduce_add(i < n ? x[i] : 0);
    v = work_group_reduce_add(LANE == 0 ? v : 0);
    if (i < n)
        out[i] = x[i] / (1 + v);
}

kernel void indexed_by_lane(global const float *x, global float *out)
{
    float v = 0;
    for (uint j = LANE; j < 128; j += LANES)
        v += x[128 * get_group_id(0) + j];
    v = sub_group_reduce_add(v);
    GIVE(v);
}

kernel void scan_of_scans(global const float *x, global float *out)
{
    local float part[64];
    float v = sub_group_scan_inclusive_add(x[get_global_id(0)]);
    if (LANE == LANES - 1)
        part[GROUP] = v;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint g = 0; g < GROUP; g++)
        v += part[g];
    out[get_global_id(0)] = v;
}

kernel void leaders_add(global const float *x, global atomic_float *total)
{
    float v = sub_group_reduce_add(x[get_global_id(0)]);
    if (LANE == 0)
        atomic_fetch_add(total, v);
}

kernel void leaders_add_locally(global const float *x, global float *out)
{
    local atomic_float sum;
    if (get_local_id(0) == 0)
        atomic_store(&sum, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    float v = sub_group_reduce_add(x[get_global_id(0)]);
    if (LANE == 0)
        atomic_fetch_add(&sum, v);
    barrier(CLK_LOCAL_MEM_FENCE);
    GIVE(atomic_load(&sum));
}
