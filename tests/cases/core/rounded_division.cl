// The build option makes it correctly rounded.
// options: -cl-fp32-correctly-rounded-divide-sqrt
// verdict: control=stable results=identical
// solvers-alone
kernel void rounded_division(global const float *a, global const float *b, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = sqrt(fabs(a[i] / b[i]));
}
