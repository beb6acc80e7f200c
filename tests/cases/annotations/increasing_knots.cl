// Knots in order never take the branch.
// verdict: control=stable results=identical
// cldrift: increasing t
kernel void increasing_knots(global const float *t, global float *out)
{
    size_t i = get_global_id(0);
    float lo = t[0], hi = t[1];
    out[i] = lo > hi ? lo * hi + 0.3f : lo;
}
