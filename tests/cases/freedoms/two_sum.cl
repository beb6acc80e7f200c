// The error term of a sum is zero in real arithmetic.
// options: -cl-unsafe-math-optimizations
// verdict: results=differ
kernel void two_sum(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    float x = a[i], y = b[i], s = x + y, v = s - x;
    out[i] = (x - (s - v)) + (y - v); // expect: lost-compensation high
}
