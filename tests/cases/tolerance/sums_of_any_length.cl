// Each run errs by at most n u of the sum of the terms, however the loop is counted and wherever the total is kept.
// flags: --range 'a=[0,1]' --range 'x=[0,1]' --range 'y=[0,1]' --range 'starts=[0,100000]' --range 'n=[0,100000]' --range 'radius=[0,150]' --tolerance rel:1e-9
// verdict: results=within-tolerance
kernel void sparse_row(global const double *a, global const int *starts, global const int *columns, global const double *x, global double *out)
{
    int row = get_global_id(0);
    double sum = 0;
    for (int j = starts[row]; j < starts[row + 1]; j++)
        sum += a[j] * x[columns[j]];
    out[row] = sum;
}

kernel void grid_stride(global const double *a, uint n, global double *out)
{
    double sum = 0;
    for (size_t j = get_global_id(0); j < n; j += get_global_size(0))
        sum += a[j] * a[j];
    out[get_global_id(0)] = sum;
}

kernel void total_in_memory(global const double *a, global const double *x, int n, global double *y)
{
    int i = get_global_id(0);
    for (int j = n - 1; j >= 0; j--)
        y[i] += a[j] * x[j];
}

kernel void window(global const double *a, global const double *x, int radius, global double *out)
{
    int i = get_global_id(0);
    double sum = 0;
    for (int row = i - radius; row <= i + radius; row++)
        for (int column = -radius; column <= radius; column++)
            if (row != column) sum += a[row + 200] * x[column + 200];
    out[i] = sum;
}

kernel void four_totals(global const double *a, global const double *x, int n, global double *out)
{
    double sums[4] = {0};
    for (int j = 0; j < n; j++)
        for (int k = 0; k < 4; k++)
            sums[k] += a[4 * j + k] * x[j];
    out[get_global_id(0)] = sums[n & 3];
}

kernel void counted_down(global const double *a, int n, global double *out)
{
    double sum = 0;
    while (n--) {
        sum += *a * *a;
        a++;
    }
    out[get_global_id(0)] = sqrt(sum);
}

kernel void product(global const double *a, int n, global double *out)
{
    double all = 1;
    for (int j = 0; j < n; j++)
        all *= 1 + 1e-6 * a[j];
    out[get_global_id(0)] = all;
}
