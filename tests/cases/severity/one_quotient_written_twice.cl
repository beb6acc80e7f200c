// No device divides the same operands in two ways, so the index and its fraction stay in step.
// quiet
kernel void blend(global const float *table, global float2 *wave, int width, int bin)
{
    int x = get_global_id(0), y = get_global_id(1);
    float radius = native_sqrt((float)(x * x + y * y));
    int below = floor(radius / bin);
    float share = radius / bin - floor(radius / bin);
    wave[y * width + x] *= share * table[min(below + 1, 500)] + (1 - share) * table[min(below, 500)];
}
