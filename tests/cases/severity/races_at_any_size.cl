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

// Only a radius of 1 fits this tile.
kernel __attribute__((reqd_work_group_size(16, 1, 1)))
void with_halo(global const float *in, global float *out, int radius)
{
    local float tile[18];
    int me = get_local_id(0), i = get_global_id(0);
    tile[me + radius] = in[i + radius]; // expect: order-dependence high
    if (me < radius) tile[me] = in[i], tile[me + radius + 16] = in[i + radius + 16];
    float sum = 0;
    for (int j = 0; j <= 2 * radius; j++) sum += tile[me + j];
    out[i] = sum;
}

// A radius as wide as the launch would take too long.
kernel __attribute__((reqd_work_group_size(16, 16, 1)))
void box_in_place(global float *image, int w, int h, int r)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= w || y >= h) return;
    float sum = 0;
    for (int j = -r; j <= r; j++)
        for (int i = -r; i <= r; i++) sum += image[clamp(y + j, 0, h - 1) * w + clamp(x + i, 0, w - 1)];
    image[y * w + x] = sum; // expect: order-dependence high
}

kernel __attribute__((reqd_work_group_size(16, 1, 1)))
void sum_of_images(global const float *x, global float *sum, int planes, int h, int w)
{
    int n = get_global_id(0);
    for (int c = 0; c < planes; c++)
        for (int i = 0; i < h; i++)
            for (int j = 0; j < w; j++)
                sum[(c * h + i) * w + j] += x[((n * planes + c) * h + i) * w + j]; // expect: order-dependence high
}

// cldrift: assume pitch < global-size.x
kernel void stated_to_overlap(global int *rows, int pitch)
{
    rows[get_global_id(1) * pitch + get_global_id(0)] += 1; // expect: order-dependence high
}
