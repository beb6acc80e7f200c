// A stated sub-group width fixes the terms of a sum, but not their order. The search does not find the key.
// options: -cl-std=CL2.0
// verdict: results=differ|undecided
kernel __attribute__((intel_reqd_sub_group_size(16)))
void sum_at_required_width(global const float *in, global float *out, uint key)
{
    size_t i = get_global_id(0);
    float sum = sub_group_reduce_add(in[i]);
    out[i] = key * 2654435761u == 0x5bd1e995u ? sum : 0.0f;
}
