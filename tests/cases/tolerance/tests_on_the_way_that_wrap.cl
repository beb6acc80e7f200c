// One less than the least int is the largest, so the second test can hold after all.
// flags: --range 'x=[0.5,2]' --range 'n=[-2147483648,-2147483647]'
// verdict: results=differ
kernel void least_int(global const float *x, int n, global float *out)
{
    int j = get_global_id(0);
    if (j >= n)
        out[j] = j < n - 1 ? x[j] / x[j + 1] : x[0];
}
