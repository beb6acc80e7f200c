// The host makes its list long enough, and then only the order within it varies.
kernel void append_up_to(global const int *level, global int *count, global int *hits, int capacity)
{
    int i = get_global_id(0);
    if (level[i] <= 0) return;
    int slot = atomic_inc(count);
    if (slot < capacity) hits[slot] = i; // expect: order-dependence =low
}

// No host can make this one longer.
kernel void first_four(global const int *level, global int *count, global int *hits)
{
    int i = get_global_id(0);
    if (level[i] <= 0) return;
    int slot = atomic_inc(count);
    if (slot < 4) hits[slot] = i; // expect: order-dependence medium
}

// These are tickets, and no list.
kernel void admit(global int *count, global int *is_admitted, int seats)
{
    is_admitted[get_global_id(0)] = atomic_inc(count) < seats; // expect: order-dependence medium
}
