// Only a long sum whose terms all round one way breaks this tolerance.
// flags: --range 'a=[0.5,2]' --range 'b=[0.5,2]' --range 'n=[1,20000]' --tolerance abs:1
// verdict: control=stable results=differ
kernel void long_sum(global const float *a, global const float *b, int n, global float *out)
{
    float sum = 0;
    for (int j = 0; j < n; j++)
        sum += a[j] * b[j];
    out[get_global_id(0)] = sum; // expect: result-drift
}
