// Terms that happen to cancel compensate nothing.
// options: -cl-fast-relaxed-math
// expect-none: lost-compensation
// verdict: results=differ
kernel void mere_cancelling(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    float x = a[i];
    out[i] = (x + b[i]) - x;
}
