// A small launch has few sums, and a large one has at most one product in each, which rounds alike everywhere.
// The sums share their memory with maxima that start at -Inf.
// flags: --range 'x=[0.5,2]' --range 'n=[1,64]' --tolerance abs:1e-3
// verdict: results=within-tolerance
kernel void squares_and_peak(global const float *x, uint n, local float *pairs, global float *out)
{
    size_t own = get_local_id(0);
    float squares = 0, peak = -INFINITY;
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) {
        squares += x[i] * x[i];
        peak = fmax(peak, x[i]);
    }
    pairs[2 * own] = squares;
    pairs[2 * own + 1] = peak;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
        if (own < reach) {
            pairs[2 * own] += pairs[2 * (own + reach)];
            pairs[2 * own + 1] = fmax(pairs[2 * own + 1], pairs[2 * (own + reach) + 1]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (own == 0)
        vstore2((float2)(pairs[0], pairs[1]), get_group_id(0), out);
}
