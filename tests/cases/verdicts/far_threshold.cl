// The sum reaches the threshold only if nearly all its terms are large, which no single input can make up for.
// flags: --range 'a=[0.5,2]' --range 'b=[0.5,2]' --range 'n=[1,64]' --tolerance abs:1e-3
// verdict: control=flips results=differ
kernel void far_threshold(global const float *a, global const float *b, int n, global float *out)
{
    float sum = 0;
    for (int j = 0; j < n; j++)
        sum += a[j] * b[j];
    out[get_global_id(0)] = sum > 240 ? 1 : 0; // expect: branch-flip
}
