// A quotient that is one ulp high indexes past the table.
// flags: --range 'a=[0,6.9999995]'
// verdict: control=flips
kernel void overrun(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    float table[7] = {1, 2, 3, 4, 5, 6, 7};
    out[i] = table[(int)(a[i] / 7.0f * 7.0f)]; // expect: index-flip medium
}
