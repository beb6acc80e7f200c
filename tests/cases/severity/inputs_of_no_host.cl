// Each of these differs only on inputs that its host does not pass.
// quiet

// The test is for the kernel's own quotient, so no input is NaN.
kernel void brightest(global const float2 *sums, global const float *floor, global float *out)
{
    size_t i = get_global_id(0);
    out[2 * i] = isnan(sums[i].x / sums[i].y) ? 0 : 1;
    out[2 * i + 1] = max(floor[i], 1.0f);
}

// Only an input within a few last bits of the threshold flips, and a double has very many others.
kernel void over_threshold(global const double *x, global const double *y, global int *out)
{
    size_t i = get_global_id(0);
    out[i] = exp(x[i]) + y[i] > 3.123456789;
}
