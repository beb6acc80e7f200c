// The fraction flips with the index, so the result stays where it is.
// verdict: control=flips
// quiet
kernel void shrink(global const float *in, global float *out, int from, int to)
{
    int i = get_global_id(0);
    float at = (float)((i + 16) * from) / to;
    int left = (int)at;
    out[i] = (1 - (at - left)) * in[left] + (at - left) * in[left + 1];
}

kernel void periodic_field(global const float *position, global const float *grid, global float *out, float scale, float step)
{
    size_t i = get_global_id(0);
    float whole, part = fract(position[i] * step / 1.3f * scale * scale * scale, &whole);
    int left = (int)whole & 63;
    out[i] = (1 - part) * grid[left] + part * grid[(left + 1) & 63];
}
