// Sizes move each of these races, and none avoid it.

// The tile has no room for a radius as wide as the launch.
kernel __attribute__((reqd_work_group_size(16, 1, 1)))
void smooth(global const float *in, global float *out, int radius, int step, int first)
{
    local float tile[32];
    int me = get_local_id(0);
    tile[first + me * step + radius] = in[get_global_id(0)]; // expect: order-dependence high
    out[get_global_id(0)] = tile[first + (me ^ 1) * step + radius];
}

kernel void add_to_row(global const float *x, global float *sums, global const int *row, int width)
{
    sums[row[get_group_id(0)] * width + get_local_id(0)] += x[get_global_id(0)]; // expect: order-dependence high
}

kernel void fold_by_four(global const float *x, global float *sums, int width)
{
    int i = get_global_id(0), j = get_global_id(1);
    sums[j * (width / 4) + i / 4] += x[j * width + i]; // expect: order-dependence high
}
