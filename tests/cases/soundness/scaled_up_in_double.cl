// Twice a float may overflow as a float and not as a double. A tenth of one is rounded, and so is a sum that is halved.
// flags: --engine bounds
// verdict: results=undecided
kernel void doubled(global float *e, global const float *h)
{
    size_t i = get_global_id(0);
    e[i] = e[i] - 2.0 * h[i];
}

kernel void divided_by_a_half(global float *e, global const float *h)
{
    size_t i = get_global_id(0);
    e[i] = e[i] - h[i] / 0.5;
}

kernel void no_power_of_two(global float *e, global const float *h)
{
    size_t i = get_global_id(0);
    e[i] = e[i] - 0.75 * h[i];
}

kernel void two_sums(global float *e, global const float *h)
{
    size_t i = get_global_id(0);
    e[i] = e[i] - 0.5 * h[i] + h[i + 1];
}

kernel void halved_product(global float *e, global const float *h)
{
    size_t i = get_global_id(0);
    e[i] = e[i] - 0.5 * h[i] * h[i + 1];
}
