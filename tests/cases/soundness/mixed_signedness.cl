// INT_MIN passes both tests.
// verdict: control=flips|undecided
kernel void mixed_signedness(int n, float a, float b, float c, global float *out)
{
    if (n == -1 || (uint)n < 3000000000u)
        if (n < -100 && a * b + c > 0.0f) // expect: branch-flip
            *out = 1.0f;
}
