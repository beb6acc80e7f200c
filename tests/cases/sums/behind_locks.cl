// A lock makes a plain addition atomic, and ends as it began.
// options: -cl-std=CL2.0
// flags: --range 'x=[0,1]' --range total=0 --local-size 16 --global-size 1024 --tolerance rel:1e-4
// verdict: results=within-tolerance
kernel void by_exchange(global const float *x, global atomic_int *lock, global float *total)
{
    if (get_local_id(0) != 0)
        return;
    while (atomic_exchange_explicit(lock, 1, memory_order_acquire) != 0) {
    }
    *total += x[get_group_id(0)];
    atomic_store_explicit(lock, 0, memory_order_release);
}

kernel void after_a_tile(global const float *x, global atomic_int *lock, global float *total)
{
    local float tile[16];
    tile[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) != 0)
        return;
    int free = 0;
    while (!atomic_compare_exchange_weak(lock, &free, 1))
        free = 0;
    total[0] = total[0] + tile[3];
    total[1] += tile[4];
    atomic_store(lock, 0);
}

kernel void by_fences(global const float *x, volatile global int *lock, global float *total)
{
    if (get_local_id(0) != 0)
        return;
    while (atomic_cmpxchg(lock, 0, 1) != 0) {
    }
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
    *total += x[get_group_id(0)];
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
    atomic_xchg(lock, 0);
}
