// The search ends at the limit, which passes the later test.
// flags: --range 'x=[0.5,2]' --range 'n=[1,8]'
// verdict: results=differ
kernel void last_pair(global const float *x, int n, global float *out)
{
    int j = get_global_id(0);
    while (j < n && x[j] > 0)
        j++;
    out[get_global_id(0)] = j < n + 1 ? x[j] / x[j + 1] : x[0];
}
