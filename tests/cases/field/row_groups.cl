// Its host launches groups of one row, since the rows of a taller group would share the tile.
// verdict: control=stable results=differ
// quiet
kernel void row_mean(global const float *in, global float *out, int width, int radius, local float *tile)
{
    int lane = get_local_id(0), lanes = get_local_size(0);
    int x = get_global_id(0), y = get_global_id(1);
    tile[radius + lane] = in[y * width + x];
    for (int k = lane; k < radius; k += lanes) {
        tile[k] = 0.0f;
        tile[radius + lanes + k] = 0.0f;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0.0f;
    for (int k = 0; k <= 2 * radius; ++k)
        sum += tile[lane + k];
    if (x < width)
        out[y * width + x] = sum / (2 * radius + 1);
}
