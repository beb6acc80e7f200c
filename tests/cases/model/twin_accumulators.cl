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

// The new values are met while the old ones are still being compared.
kernel void old_and_new(global const float *restrict x, global float *restrict out, float c, float start)
{
    size_t g = get_global_id(0);
    float a = start, b = start;
    for (int i = 0; i < 4; i++) {
        float term = x[4 * g + i], next_a = a + term, next_b = b + term;
        out[4 * g + i] = ((a - next_a) + (b - next_b)) + c;
        a = next_a;
        b = next_b;
    }
}
