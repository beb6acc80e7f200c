// An array that is set by its initialiser keeps those values, and a test of an element holds when it is read again.
// flags: --range 'x=[0,1]' --tolerance abs:1e-4
// verdict: results=within-tolerance
kernel void weights(global const float *x, global float *out)
{
    const float w[5] = {-0.1f, 0.3f, 0.6f, 0.3f, -0.1f};
    float sum = 0;
    for (int j = 0; j < 5; j++)
        sum += w[j] * x[get_global_id(0) + j];
    out[get_global_id(0)] = sum;
}

kernel void mean_of_a_class(global const float *x, global const int *classes, global float *out)
{
    float sums[4] = {0};
    int counts[4] = {0};
    for (int j = 0; j < 9; j++) {
        sums[classes[j] & 3] += x[j];
        counts[classes[j] & 3]++;
    }
    out[get_global_id(0)] = counts[1] > 0 ? sums[1] / counts[1] : 0;
}
