// Each drops or repeats a term at some width, or races. No engine but the bounds runs.
// options: -cl-std=CL2.0
// flags: --range 'x=[0.5,1]' --range total=0 --local-size 128 --global-size 256 --tolerance abs:0.1 --engine bounds
// verdict: results=undecided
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

float gather(local const float *part, uint count)
{
    float v = 0;
    for (uint g = 0; g < count; g++)
        v += part[g];
    return v;
}

#define TWO_STAGES(first, second) float v = x[get_global_id(0)]; v = first; SHARE(v); v = second; GIVE(v)
#define ARGUMENTS global const float *x, global float *out
#define REDUCED sub_group_reduce_add(v)

kernel void more_partials_than_lanes(ARGUMENTS) { TWO_STAGES(REDUCED, sub_group_reduce_add(LANE < GROUPS ? part[LANE] : 0)); }
kernel void at_most_eight_partials(ARGUMENTS) { TWO_STAGES(REDUCED, gather(part, min(GROUPS, 8u))); }
kernel void at_most_32_lanes(ARGUMENTS) { TWO_STAGES(by_shuffles(v, min(LANES / 2, 16u)), gather(part, GROUPS)); }
kernel void past_the_last_lane(ARGUMENTS) { TWO_STAGES(by_shuffles(v, 32), gather(part, GROUPS)); }
kernel void leader_counts_twice(ARGUMENTS) { TWO_STAGES(v + REDUCED, gather(part, GROUPS)); }
kernel void constant_for_each(ARGUMENTS) { TWO_STAGES(1 + REDUCED, gather(part, GROUPS)); }
kernel void root_of_each(ARGUMENTS) { TWO_STAGES(sqrt(REDUCED), gather(part, GROUPS)); }
kernel void one_partial(ARGUMENTS) { TWO_STAGES(REDUCED, part[0]); }
kernel void term_behind_flip(ARGUMENTS) { TWO_STAGES(sub_group_reduce_add(v * v + 0.25f > 0.75f ? v : 0), gather(part, GROUPS)); }
kernel void sum_decides(ARGUMENTS) { TWO_STAGES(REDUCED, gather(part, GROUPS) > 100 ? 1.0f : 0.0f); }

kernel void moves_the_result(ARGUMENTS)
{
    float v = work_group_reduce_add(x[get_global_id(0)]);
    if (get_local_id(0) == 0)
        out[64 * get_group_id(0) + GROUPS] = v;
}

kernel void lacks_a_barrier(ARGUMENTS)
{
    local float part[64];
    float v = sub_group_reduce_add(x[get_global_id(0)]);
    if (LANE == 0)
        part[GROUP] = v;
    if (get_local_id(0) == 127)
        out[get_group_id(0)] = gather(part, GROUPS);
}

kernel void lane_eight_adds(global const float *x, global atomic_float *total)
{
    float v = sub_group_reduce_add(x[get_global_id(0)]);
    if (LANE == 8)
        atomic_fetch_add(total, v);
}

kernel void all_lanes_add(global const float *x, global atomic_float *total)
{
    atomic_fetch_add(total, sub_group_reduce_add(x[get_global_id(0)]));
}
