// Fusing the product spoils the split, with no option at all.
// verdict: results=differ
kernel void splitting(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    float x = a[i];
    float big = 4097.0f * x; // expect: lost-compensation high
    out[i] = big - (big - x);
}
