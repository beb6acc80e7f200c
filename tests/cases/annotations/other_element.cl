// The range of one element says nothing of the next.
// verdict: control=flips
// cldrift: range params[3] [0, 1]
kernel void other_element(constant float *params, global int *out)
{
    size_t i = get_global_id(0);
    out[i] = (int)(params[4] * 0.3f + 0.5f); // expect: index-flip
}
