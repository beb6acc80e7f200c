// Any atomic can make a lock. The search does not find the key, so only a proof could settle this.
// options: -cl-std=CL2.0
// verdict: results=differ|undecided
// cldrift: scratch lock
kernel void lock_by_fetch_or(global atomic_int *lock, global int *last, uint key)
{
    while (atomic_fetch_or(lock, 1)) {
    }
    if (key * 2654435761u == 0x5bd1e995u)
        *last = get_global_id(0);
    atomic_store(lock, 0);
}
