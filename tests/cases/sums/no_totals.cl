// Each is one slip away from a total. The tolerance is one that 8 terms would meet, and no engine but the bounds runs.
// options: -cl-std=CL2.0
// flags: --range 'x=[0.5,1]' --range total=0 --range out=0 --local-size 4 --global-size 8 --tolerance abs:1e-3 --engine bounds
// verdict: results=undecided
#define SWAP(p, old, next) atomic_cmpxchg((volatile global int *)(p), as_int(old), as_int(next))
#define TERM x[get_global_id(0)]
#define UPDATE(next) float old; do old = *total; while (SWAP(total, old, next) != as_int(old))
void add(volatile global float *p, float v)
{
    float old;
    do
        old = *p;
    while (atomic_cmpxchg((volatile global int *)p, as_int(old), as_int(old + v)) != as_int(old));
}

void add_local(volatile local float *p, float v)
{
    float old;
    do
        old = *p;
    while (atomic_cmpxchg((volatile local int *)p, as_int(old), as_int(old + v)) != as_int(old));
}

kernel void multiplies(global const float *x, volatile global float *total) { UPDATE(old * TERM + TERM); }
kernel void subtracts_total(global const float *x, volatile global float *total) { UPDATE(TERM - old); }
kernel void term_follows_total(global const float *x, volatile global float *total) { UPDATE(old + TERM / (1 + old)); }
kernel void reads_twice(global const float *x, volatile global float *total) { UPDATE(*total + TERM); }
kernel void tries_once(global const float *x, volatile global float *total)
{
    float old = *total;
    SWAP(total, old, old + TERM);
}

kernel void leaves_on_failure(global const float *x, volatile global float *total)
{
    float old;
    do
        old = *total;
    while (SWAP(total, old, old + TERM) == as_int(old));
}

kernel void tests_another_read(global const float *x, volatile global float *total)
{
    float old;
    do
        old = *total;
    while (SWAP(total, old, old + TERM) != as_int(*total));
}

kernel void tests_floats(global const float *x, volatile global float *total)
{
    float old;
    do
        old = *total;
    while (as_float(SWAP(total, old, old + TERM)) != old);
}

kernel void ignores_weak_failure(global const float *x, global atomic_float *total)
{
    float old, seen;
    do {
        old = seen = atomic_load(total);
        atomic_compare_exchange_weak(total, &seen, old + TERM);
    } while (as_int(seen) != as_int(old));
}

kernel void keeps_a_stale_sum(global const float *x, global atomic_float *total)
{
    float old = atomic_load(total), next = old + TERM;
    while (!atomic_compare_exchange_strong(total, &old, next)) {
    }
}

kernel void counts_retries(global const float *x, volatile global float *total, global atomic_float *out)
{
    float old;
    do {
        atomic_fetch_add(out, 1.0f);
        old = *total;
    } while (SWAP(total, old, old + TERM) != as_int(old));
}

kernel void drops_what_it_displaces(global const float *x, volatile global float *total)
{
    float v = TERM;
    while (atomic_xchg(total, atomic_xchg(total, 0.0f) + v) != 0.0f) {
    }
}

kernel void also_read(global const float *x, global float *total, global float *out)
{
    add(total, TERM);
    out[get_global_id(0)] = *total;
}

kernel void also_overwritten(global const float *x, global float *total)
{
    if (get_global_id(0) == 0)
        *total = 0;
    add(total, TERM);
}

kernel void also_exchanged(global const float *x, volatile global float *total)
{
    if (get_global_id(0) == 0)
        atomic_xchg(total, 0.0f);
    add(total, TERM);
}

kernel void term_behind_flip(global const float *x, global float *total)
{
    add(total, TERM * TERM + 0.25f > 0.75f ? 1.0f : 0.0f);
}

kernel void trips_behind_flip(global const float *x, global float *total)
{
    float v = 0;
    for (int k = 0; k < 4 && v < TERM * TERM + 0.25f; k++)
        v += 0.5f;
    add(total, v);
}

kernel void add_behind_flip(global const float *x, global float *total)
{
    if (TERM * TERM + 0.25f > 0.75f)
        add(total, 1.0f);
}

kernel void bin_behind_flip(global const float *x, global float *total)
{
    add(total + (int)(TERM * 5.0f + 0.3f), 1.0f);
}

kernel void read_too_early(global const float *x, global float *out)
{
    local float sum;
    if (get_local_id(0) == 0)
        sum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    add_local(&sum, TERM);
    out[get_global_id(0)] = sum;
}

kernel void cleared_too_late(global const float *x, global float *out)
{
    local atomic_float sum;
    if (get_local_id(0) == 0)
        atomic_store(&sum, 0);
    atomic_fetch_add(&sum, TERM);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = atomic_load(&sum);
}
