// The retries of a compare-and-swap loop are no site, so control is stable.
// options: -cl-std=CL2.0
// verdict: control=stable results=differ
kernel void swapped_sum(global const float *in, global atomic_float *total)
{
    float seen = atomic_load(total);
    float mine = in[get_global_id(0)];
    while (!atomic_compare_exchange_weak(total, &seen, seen + mine)) { // expect: order-dependence medium
    }
}
