// The order of work-items is not modelled.
// verdict: results=undecided
// undecided: unsupported
kernel void atomic_order(global const float *a, volatile global uint *count, global float *out)
{
    size_t i = get_global_id(0);
    out[atomic_inc(count)] = a[i];
}
