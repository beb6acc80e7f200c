// Each is one slip away from a total behind a lock.
// options: -cl-std=CL2.0
// flags: --range 'x=[0.5,1]' --range total=0 --local-size 1 --global-size 8 --tolerance abs:1e-3 --engine bounds
// verdict: results=undecided
#define TAKE(lock, order) while (atomic_exchange_explicit(lock, 1, memory_order_##order) != 0) {}
#define FREE(lock, order) atomic_store_explicit(lock, 0, memory_order_##order)
#define ARGUMENTS global const float *x, global atomic_int *lock, global float *total
#define TERM x[get_global_id(0)]

kernel void never_acquires(ARGUMENTS) { TAKE(lock, relaxed); *total += TERM; FREE(lock, release); }
kernel void never_releases(ARGUMENTS) { TAKE(lock, acquire); *total += TERM; FREE(lock, relaxed); }
kernel void adds_outside(ARGUMENTS) { TAKE(lock, acquire); FREE(lock, release); *total += TERM; }
kernel void overwrites(ARGUMENTS) { TAKE(lock, acquire); *total = TERM; FREE(lock, release); }
kernel void frees_twice(ARGUMENTS) { TAKE(lock, acquire); *total += TERM; FREE(lock, release); FREE(lock, release); }

kernel void has_two_locks(ARGUMENTS)
{
    TAKE(lock + (get_global_id(0) & 1), acquire);
    *total += TERM;
    FREE(lock + (get_global_id(0) & 1), release);
}

kernel void lets_go_between(ARGUMENTS)
{
    TAKE(lock, acquire);
    float old = *total;
    FREE(lock, release);
    TAKE(lock, acquire);
    *total = old + TERM;
    FREE(lock, release);
}

kernel void clears_behind_lock(ARGUMENTS)
{
    TAKE(lock, acquire);
    if (get_global_id(0) == 0)
        *total = 0;
    *total += TERM;
    FREE(lock, release);
}

kernel void fences_only_its_group(ARGUMENTS)
{
    TAKE(lock, relaxed);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    *total += TERM;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    FREE(lock, relaxed);
}
