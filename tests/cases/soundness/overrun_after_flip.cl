// The second work-item overruns where the first one's decision has flipped, which contradicts no proof of its own.
// verdict: control=flips
kernel void overrun_after_flip(global int *count, global int *out, float a, float b, float c)
{
    int table[2] = {0, 1};
    int id = get_global_id(0);
    if (id == 0) {
        if (a * b + c > 0) atomic_inc(count); // expect: branch-flip
    } else {
        int seen = atomic_add(count, 0); // expect: order-dependence
        if (seen == 1) out[id] = table[seen + 4];
    }
}
