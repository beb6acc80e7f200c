// A product reaches its sum from one arm of a branch.
// verdict: results=differ
kernel void through_branch(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    float p = c[i];
    if (a[i] > 0.0f)
        p = a[i] * b[i];
    out[i] = p + c[i];
}
