// Where the divisor is zero, both platforms get the same Inf or NaN.
// flags: --range 'x=[0.5,2]' --range 'n=[0,64]' --tolerance abs:1e-3
// verdict: results=within-tolerance
kernel void variance(global const float *x, int n, global float *out)
{
    size_t i = get_global_id(0);
    float mean = x[2 * i] / n;
    out[i] = x[2 * i + 1] / n - mean * mean;
}

kernel void tested(global const float *x, global const int *count, global float *out)
{
    size_t i = get_global_id(0);
    int own = count[i];
    out[i] = own != 0 ? x[i] / own : 0.0f;
}

kernel void compensated_window(global const float *x, int n, global float *out)
{
    float sum = 0, lost = 0, count = 0;
    for (int j = 0; j < n; j++) {
        float term = x[j] - lost, next = sum + term;
        lost = (next - sum) - term;
        sum = next;
        count += j % 3 == 0 ? -1.0f : 1.0f;
    }
    out[get_global_id(0)] = sum / count;
}
