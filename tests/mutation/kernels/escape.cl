// options:
#pragma OPENCL FP_CONTRACT OFF
kernel void escape(global const float2 *c, global int *out)
{
    size_t i = get_global_id(0);
    float2 z = 0;
    int steps = 0;
    for (; steps < 200 && z.x * z.x + z.y * z.y < 4.0f; steps++)
        z = (float2)(z.x * z.x - z.y * z.y, 2.0f * z.x * z.y) + c[i];
    out[i] = steps;
}
