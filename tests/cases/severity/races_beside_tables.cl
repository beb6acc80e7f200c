// Each has a table or several strides, and no contents of those keep its work-items apart.
kernel void sum_of_row(global const int *length, global const int *x, global int *y, local int *part)
{
    int lane = get_local_id(0);
    if (length[get_group_id(0)] == 0) return;
    part[lane] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = get_local_size(0) / 2; k > 0; k >>= 1)
        if (lane < k) part[lane] += part[lane + k]; // expect: order-dependence high
    if (lane == 0) y[get_group_id(0)] = part[0];
}

kernel void scatter(global const int *bin, global const float *scale, global const float *x, global float *sum)
{
    int i = get_global_id(0), b = bin[i];
    sum[b] += x[i] * scale[b]; // expect: order-dependence high
}

kernel void pool(global const float *x, global float *sum, int w, int h, int c)
{
    int i = get_global_id(0);
    sum[i / (w * h * c)] += x[i]; // expect: order-dependence high
}

kernel void split_depth(global const float *a, global float *c, int first, int row, int column)
{
    int i = get_global_id(0), j = get_global_id(1), k = get_global_id(2);
    c[first + i * row + j * column] += a[k]; // expect: order-dependence high
}

kernel void deposit(global const float2 *at, global const float *charge, global float *grid, int first, int pitch)
{
    int i = get_global_id(0);
    grid[first + (int)at[i].y * pitch + (int)at[i].x] += charge[i]; // expect: order-dependence high
}

kernel void relax(global float *p, int nx, int ny, int first)
{
    int at = first + get_global_id(0) + nx * (get_global_id(1) + ny * get_global_id(2));
    p[at] = 0.5f * (p[at] + p[at + 1]); // expect: order-dependence high
}

kernel void confusion(global const int *truth, global const int *guess, global int *counts, int classes)
{
    int i = get_global_id(0);
    counts[truth[i] * classes + guess[i]]++; // expect: order-dependence high
}

kernel void levels(global const uint *image, global int *bins, int width, int shift, int channels)
{
    int x = get_global_id(0), c = get_global_id(1);
    bins[(image[c * width + x] >> shift) * channels + c]++; // expect: order-dependence high
}

kernel void blur_in_place(global float *image, int w, int h, int r)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= w || y >= h) return;
    float sum = 0;
    for (int j = -r; j <= r; j++) sum += image[clamp(y + j, 0, h - 1) * w + x]; // expect: order-dependence high
    image[y * w + x] = sum;
}

kernel void winner(global int *owner, global int *was_taken)
{
    was_taken[get_global_id(0)] = atomic_xchg(owner, 1); // expect: order-dependence medium
}

kernel void scatter_add(global const int *to, global const float *x, global float *sum, int inner, int rows, int n)
{
    int k = get_global_id(0), i = get_global_id(1), b = get_global_id(2);
    sum[(b * rows + to[i]) * inner + k] += x[(b * n + i) * inner + k]; // expect: order-dependence high
}

kernel void assemble(global const int *corners, global const int *dof, global const float *load, global float *force,
                     int pitch)
{
    int e = get_global_id(0);
    for (int c = 0; c < 3; c++) force[dof[corners[3 * e + c]] * pitch] += load[e]; // expect: order-dependence high
}

kernel void count_edges(global const int *from, global const int *to, global const int *part, global int *edges, int n)
{
    int e = get_global_id(0);
    edges[part[from[e]] * n + part[to[e]]] += 1; // expect: order-dependence high
}

kernel void relax_by_table(constant int *size, global float *u)
{
    int x = get_global_id(0), y = get_global_id(1), i = y * size[0] + x;
    if (x < 1 || x >= size[0] - 1) return;
    u[i] = (u[i - 1] + u[i + 1]) / 2; // expect: order-dependence high
}

kernel void sum_of_slice(global const int *start, global int *values)
{
    int lane = get_local_id(0), first = start[get_group_id(0)];
    for (int k = get_local_size(0) / 2; k > 0; k /= 2)
        if (lane < k) values[first + lane] += values[first + lane + k]; // expect: order-dependence high
}

kernel void fold_into_slice(global const int *start, global const float *x, global float *sums)
{
    int i = get_global_id(0);
    sums[start[get_group_id(0)] + (i & 3)] += x[i]; // expect: order-dependence high
}

kernel void sum_of_rows(global const int *pitch, global const float *x, global float *sums)
{
    int row = get_global_id(0), column = get_global_id(1);
    sums[row * pitch[0]] += x[row * pitch[1] + column]; // expect: order-dependence high
}
