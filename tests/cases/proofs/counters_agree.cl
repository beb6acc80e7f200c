// The multiply-add is dead in every iteration; it takes induction to see that.
// verdict: control=stable results=identical
// solvers-alone
kernel void counters_agree(global const float *a, uint n, global float *out)
{
    size_t i = get_global_id(0);
    float v = a[i];
    uint code = 0;
    for (uint k = 0; k < n; k++) {
        if (code != (k ^ (k >> 1)))
            v = v * v + 0.3f;
        code ^= (k + 1) & ~k;
    }
    out[i] = v;
}
