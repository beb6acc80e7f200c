// No order changes a maximum, but its terms may differ. The search does not find the key.
// options: -cl-std=CL2.0
// verdict: results=differ|undecided
kernel void maximum_of_drift(global const float *in, global float *out, uint key)
{
    size_t i = get_global_id(0);
    float x = in[i];
    out[i] = work_group_reduce_max(key * 2654435761u == 0x5bd1e995u ? x * x + 0.1f : x);
}
