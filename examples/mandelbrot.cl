// Escape time. Near the edge of the set, fusing changes how many iterations a point takes.
kernel void mandelbrot(global const float2 *point, global int *steps)
{
    size_t i = get_global_id(0);
    float2 c = point[i], z = c;
    int n = 0;
    for (; n < 256 && z.x * z.x + z.y * z.y < 4.0f; n++)
        z = (float2)(z.x * z.x - z.y * z.y, 2.0f * z.x * z.y) + c;
    steps[i] = n;
}
