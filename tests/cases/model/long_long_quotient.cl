// The quotient of LONG_MIN and -1 fits a long long.
// flags: --range n=-9223372036854775808 --range d=-1
// verdict: results=differ
kernel void by_constant(global float *out, long n, float a, float b, float c)
{
    if ((long long)n / -1 > LONG_MAX) *out = a * b + c;
}
kernel void by_argument(global float *out, long n, long d, float a, float b, float c)
{
    if ((long long)n / d > LONG_MAX && (long long)n % d == 0) *out = a * b + c;
}
