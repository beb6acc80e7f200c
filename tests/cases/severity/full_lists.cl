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

// The count of the inputs is the limit too, so there is never room for all.
kernel void first_half(global int *count, global int *picked, int n)
{
    int i = get_global_id(0);
    if (i >= n) return;
    int slot = atomic_inc(count);
    if (slot < n / 2) picked[slot] = i; // expect: order-dependence medium
}

kernel void split(global int *count, global int *train, global int *test, int quota)
{
    int slot = atomic_inc(count);
    if (slot < quota) // expect: order-dependence medium
        train[slot] = get_global_id(0);
    else
        test[slot - quota] = get_global_id(0);
}

kernel void queue_and_admit(global int *count, global int *queue, global int *is_admitted, int seats)
{
    int i = get_global_id(0), slot = atomic_inc(count); // expect: order-dependence medium
    if (slot < seats) queue[slot] = i;
    is_admitted[i] = slot < seats;
}

kernel void two_limits(global int *count, global int *hits, int capacity)
{
    int slot = atomic_inc(count);
    if (slot < capacity && slot < 4096) hits[slot] = get_global_id(0); // expect: order-dependence medium
}

kernel void pick_a_share(global int *count, global int *picked, uint percent)
{
    uint slot = atomic_inc(count);
    if (slot < get_global_size(0) * percent / 100) picked[slot] = get_global_id(0); // expect: order-dependence medium
}

// cldrift: assume capacity < global-size.x
kernel void stated_to_be_short(global int *count, global int *hits, int capacity)
{
    int slot = atomic_inc(count);
    if (slot < capacity) hits[slot] = get_global_id(0); // expect: order-dependence medium
}
