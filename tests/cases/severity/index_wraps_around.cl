kernel void pick(global const float *a, global const float *b, global const float *table, global float *out)
{
    size_t i = get_global_id(0);
    uint k = 0;
    if (a[i] * a[i] - b[i] * b[i] < 0.0f) k -= 1; // expect: branch-flip medium
    out[i] = table[k];
}
