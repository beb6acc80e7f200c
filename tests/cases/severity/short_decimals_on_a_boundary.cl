// Random inputs would never meet these boundaries, but inputs that people type do.
kernel void count_steps(global int *out, double start, double step, double end)
{
    int n = 0;
    while (n < 100 && start + n * step < end) n++; // expect: loop-count medium
    out[get_global_id(0)] = n;
}

kernel void is_loud(global const double *power, global int *out)
{
    size_t i = get_global_id(0);
    out[i] = 20 * log10(power[i]) >= 60.0; // expect: branch-flip medium
}

kernel void root(global float *out, float a, float b, float c)
{
    out[get_global_id(0)] = sqrt(b * b - 4 * a * c); // expect: nonfinite-flip medium
}
