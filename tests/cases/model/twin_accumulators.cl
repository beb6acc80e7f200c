// An optimiser finds a and b to be one value, and may fuse twice that into the last sum.
// verdict: results=differ|undecided
kernel void from_zero(global const float *x, global const float *c, global float *out)
{
    size_t g = get_global_id(0);
    float a = 0, b = 0;
    for (int i = 0; i < 2; i++) {
        a += x[2 * g + i];
        b += x[2 * g + i];
    }
    out[g] = (a + b) + c[g];
}

kernel void copied(global const float *x, global const float *c, global float *out)
{
    size_t g = get_global_id(0);
    float a = 1, b = 2;
    for (int i = 0; i < 2; i++)
        b = a = x[2 * g + i];
    out[g] = (a + b) + c[g];
}
