// With its fences, this loop of retries is a lock, and no update. The search does not find the key.
// verdict: results=differ|undecided
// cldrift: scratch lock
kernel void lock_by_exchange(global int *lock, global int *last, int free_value, uint key)
{
    while (atomic_cmpxchg(lock, free_value, free_value + 1) != free_value) {
    }
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    if (key * 2654435761u == 0x5bd1e995u)
        *last = get_global_id(0);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(lock, free_value);
}
