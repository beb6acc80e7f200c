// In the smallest launch, one work-item adds all the terms.
// flags: --range 'x=[0.5,2]' --range 'n=[1,64]' --tolerance abs:5e-5
// verdict: results=differ
kernel void strided_squares(global const float *x, uint n, global float *out)
{
    float sum = 0;
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
        sum += x[i] * x[i];
    out[get_global_id(0)] = sum; // expect: result-drift
}
