// A NaN needs a height of zero.
// options: -cl-finite-math-only
// quiet
kernel void nearness(global float *out, int height)
{
    size_t y = get_global_id(0);
    out[y] = 1.0f / (1.0f + (y + 1.0f) / height);
}
