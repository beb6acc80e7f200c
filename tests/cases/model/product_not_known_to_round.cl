// Nothing on the way from the product to the sum is known to round it.
// flags: --effort quick --range 'a=[1,2]' --range 'b=[1,2]' --range 'c=[-2,-1]'
// verdict: results=undecided|differ
kernel void rotated(global float *out, float a, float b, float c) { *out = as_float(rotate(as_uint(a * b), 32u)) + c; }
kernel void bytes(global float *out, float a, float b, float c) { *out = as_float(as_uchar4(a * b).wzyx.wzyx) + c; }
kernel void unlimited(global float *out, float a, float b, float c) { *out = clamp(a * b, -INFINITY, INFINITY) + c; }
kernel void above_zero(global float *out, float a, float c) { *out = fmax(a * a, 0.0f) + c; }
kernel void larger(global float *out, float a, float b, float c) { *out = maxmag(a * b, 0.0f) + c; }
kernel void fma_of_nothing(global float *out, float a, float b, float c) { *out = fma(a, b, -0.0f) + c; }
kernel void in_double(global float *out, float a, float b, float c) { *out = (float)((double)a * (double)b) + c; }
kernel void inside_fdim(global float *out, float a, float b, float c) { *out = fdim(a * b, -c); }
kernel void widened_on_a_path(global float *out, float a, float b, float c, int n)
{
    double p = n > 0 ? a * b : c;
    *out = (float)p + c;
}
kernel void known_to_be_one(global float *out, float a, float b, float c, float s)
{
    if (s == 1.0f) *out = fma(a * b, s, c);
}
kernel void from_zero(global float *out, float a, float c)
{
    float sum = 0.0f;
    for (int k = 0; k < 1; k++) sum += a * a;
    *out = sum + c;
}
