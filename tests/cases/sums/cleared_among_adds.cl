// The total is cleared with no barrier before the additions. That race withholds its bound, so a witness contradicts nothing.
// options: -cl-std=CL2.0
// flags: --range 'x=[0.5,2]' --range total=0 --local-size 20 --global-size 60 --tolerance abs:1e-2
// verdict: results=differ
kernel void cleared_among_adds(global const float *x, global atomic_float *total)
{
    local float sums[2];
    if (get_local_id(0) < 2)
        sums[get_local_id(0)] = 0;
    atomic_fetch_add((volatile local atomic_float *)sums, x[get_global_id(0)]); // expect: order-dependence
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        atomic_fetch_add(total, sums[0]);
}
