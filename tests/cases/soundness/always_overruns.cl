// No launch meets the assumptions.
// verdict: results=undecided
// undecided: vacuous
kernel void always_overruns(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    float slot[2] = {a[i], b[i]};
    out[i] = slot[2 + i % 2];
}
