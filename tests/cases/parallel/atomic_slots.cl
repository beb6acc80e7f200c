// A counter hands out the slots in the order of arrival, which its author knows.
// verdict: control=flips results=differ
kernel void atomic_slots(global const float *a, volatile global uint *count, global float *out)
{
    size_t i = get_global_id(0);
    out[atomic_inc(count)] = a[i]; // expect: order-dependence =low
}
