// A lock removes the race and leaves the order open, so a float total changes from run to run. Integers commute, so a
// total in fixed point needs no lock and is the same everywhere.

kernel void mutex_sum(global const float *partial, global atomic_int *lock, global float *total)
{
    if (get_local_id(0) != 0)
        return;
    while (atomic_exchange(lock, 1) != 0) {
    }
    *total += partial[get_group_id(0)];
    atomic_store(lock, 0);
}

kernel void fixed_point_sum(global const float *partial, volatile global int *total)
{
    if (get_local_id(0) == 0)
        atomic_add(total, convert_int_sat_rte(partial[get_group_id(0)] * 65536.0f));
}
