// The loop reads with an atomic, but takes no lock, so the bins in local memory do not depend on the order.
// verdict: control=stable results=differ
kernel void two_bins(global const int *bin, global const float *weight, volatile global int *total, local int *mine)
{
    size_t lane = get_local_id(0);
    mine[lane] = bin[get_global_id(0)] & 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int pass = 0; pass < 2; ++pass) {
        volatile global int *cell = total + mine[lane] + pass;
        int seen;
        do
            seen = atomic_add(cell, 0);
        while (atomic_cmpxchg(cell, seen, as_int(as_float(seen) + weight[get_global_id(0)])) != seen); // expect: order-dependence medium
    }
}
