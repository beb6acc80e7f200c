// A compensated sum of each row. It is the same everywhere, until it is built with -cl-fast-relaxed-math.
kernel void kahan_sum(global const float *in, uint n, global float *out)
{
    size_t row = get_global_id(0);
    float sum = 0.0f, lost = 0.0f;
    for (uint k = 0; k < n; k++) {
        float term = in[row * n + k] - lost;
        float next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    out[row] = sum;
}
