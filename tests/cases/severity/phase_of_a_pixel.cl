// Only a pixel number of many millions makes the phase lose its digits.
// quiet
kernel void wave(global const int2 *pixel, global float *out, float step, float start)
{
    size_t i = get_global_id(0);
    out[i] = sin((pixel[i].x * step + pixel[i].y * start) / 1000);
}
