// verdict: results=differ
kernel void reciprocal_pragma(global double *out, double a)
{
#pragma clang fp reciprocal(on)
    *out = a / 3.0;
}
