// A compiler regroups nothing across a volatile, but it does where the volatile is only an input.
// options: -cl-fast-relaxed-math
// verdict: results=differ
kernel void volatile_splitting(global float *out, float s, float x)
{
    volatile float given = x;
    float y = given;
    float t = s + y;
    *out = (t - s) - y; // expect: lost-compensation
}
