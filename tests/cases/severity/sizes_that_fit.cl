// Each of these races unless its sizes fit each other and its launch, as those of its host do.
// quiet
kernel __attribute__((reqd_work_group_size(8, 8, 1)))
void batched_product(global const float *a, global float *c, int first, int second, int third, int fourth, int rows)
{
    int x = get_global_id(0), y = get_global_id(1), z = get_group_id(2);
    float sum = 0;
    for (int j = 0; j < 200; j++) sum += a[z * first * second + j] * a[z * third * fourth + x];
    c[z * 65536 + y * (rows / 4) + x] += sum;
}

kernel void transpose_tiles(global const float *in, global float *out, int width, int height)
{
    local float tile[32][32];
    int left = get_global_id(0) / 8 * 32, top = get_global_id(1) / 32 * 32;
    int x = get_local_id(0), y = get_local_id(1);
    for (int k = 0; k < 4; k++) tile[4 * x + k][y] = in[(top + y) * width + left + 4 * x + k];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 4; k++) out[(left + y) * height + top + 4 * x + k] = tile[y][4 * x + k];
}

kernel void head_and_entry(global int *records, uint room)
{
    global int *own = records + get_global_id(0) * room;
    own[0] = 1;
    if (room < 1) own[1] = get_global_id(0);
}

kernel void split_in_thirds(global const float *in, global float *out)
{
    uint me = get_local_id(0), size = get_local_size(0), third = size / 3;
    out[get_group_id(0) * size + me % third * 3 + 3 * me / size] = in[get_global_id(0)];
}
