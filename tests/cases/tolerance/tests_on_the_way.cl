// Every element is positive, so the search ends at the limit, and nothing is left to divide.
// flags: --range 'x=[0.5,2]' --range 'n=[1,1000000]' --engine bounds
// verdict: results=identical
kernel void first_gap(global const float *x, int n, global float *out)
{
    int j = get_global_id(0);
    while (j < n && x[j] > 0)
        j++;
    out[get_global_id(0)] = j < n - 1 ? x[j] / x[j + 1] : x[0];
}
