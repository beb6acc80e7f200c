// The usual ways to add a float atomically. Any order of 1,024 terms in [0, 1] has a relative gap below 3e-4.
// options: -cl-std=CL2.0
// flags: --range 'x=[0,1]' --range total=0 --global-size 1024 --tolerance rel:3e-4
// verdict: control=stable results=within-tolerance
void add_by_union(volatile global float *p, float v)
{
    union { uint u; float f; } next, expected, current;
    current.f = *p;
    do {
        expected.f = current.f;
        next.f = expected.f + v;
        current.u = atomic_cmpxchg((volatile global uint *)p, expected.u, next.u);
    } while (current.u != expected.u);
}

kernel void by_union(global const float *x, global float *total)
{
    add_by_union(total, x[get_global_id(0)] * x[get_global_id(0)]);
}

kernel void into_bins(global const float *x, global const int *bin, global float *total)
{
    add_by_union(total + bin[get_global_id(0)], x[get_global_id(0)]);
}

kernel void by_break(global const float *x, volatile global float *total)
{
    for (;;) {
        float old = *total;
        if (atomic_cmpxchg((volatile global int *)total, as_int(old), as_int(old - x[get_global_id(0)])) == as_int(old))
            break;
    }
}

kernel void sum_first(global const float *x, volatile global float *total)
{
    float v = x[get_global_id(0)], old = *total, next = old + v;
    int seen;
    while ((seen = atomic_cmpxchg((volatile global int *)total, as_int(old), as_int(next))) != as_int(old)) {
        old = as_float(seen);
        next = old + v;
    }
}

kernel void by_weak_exchange(global const float *x, global atomic_float *total)
{
    float old = atomic_load(total), v = x[get_global_id(0)];
    while (!atomic_compare_exchange_weak(total, &old, fma(v, v, old))) {
    }
}

kernel void by_two_exchanges(global const float *x, volatile global float *total)
{
    float v = x[get_global_id(0)];
    while ((v = atomic_xchg(total, atomic_xchg(total, 0.0f) + v)) != 0.0f) {
    }
}

kernel void natively(global const float *x, global atomic_float *total)
{
    atomic_fetch_add_explicit(total, x[get_global_id(0)], memory_order_relaxed);
}
