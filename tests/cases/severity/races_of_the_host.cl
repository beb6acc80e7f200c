// Each of these races in most launches that a search makes up, and in none that its host makes.
// quiet
kernel void halve_slices(global const int *start, global const int *count, global float *values)
{
    size_t i = get_global_id(0);
    for (int j = 0; j < count[i]; j++) values[start[i] + j] *= 0.5f;
}

kernel void copy_strided(global const float *in, global char *out, int columns, int rows, ulong column_step,
                         ulong row_step, ulong plane_step)
{
    int n = get_global_id(0), plane = n / (rows * columns), row = n / columns % rows, column = n % columns;
    *(global float *)(out + plane * plane_step + row * row_step + column * column_step) = in[n];
}

kernel void in_sorted_order(global const uint *order, global const float *density, global float *pressure)
{
    uint id = order[get_global_id(0)];
    pressure[id] += density[id];
}

kernel void assemble_one_colour(global const int *elements, global const int *nodes, global const float *load,
                                global float *force, int pitch)
{
    int e = elements[get_global_id(0)];
    for (int corner = 0; corner < 3; corner++) force[nodes[3 * e + corner] * pitch] += load[e];
}

kernel void next_level(global float *levels, int from, int to, int from_pitch, int to_pitch)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < to_pitch) levels[to + y * to_pitch + x] = 0.5f * levels[from + 2 * y * from_pitch + 2 * x];
}
