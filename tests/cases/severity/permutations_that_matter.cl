// Each result holds the same values in every order, but none is a list whose order means nothing.
kernel void claim(global const int *cell, global int *taken, global int *survives)
{
    size_t i = get_global_id(0);
    survives[i] = atomic_xchg(&taken[cell[i]], 1) == 0; // expect: order-dependence medium
}

kernel void pairs(global const int *key, global const float *value, global int *n, global int *keys, global float *values)
{
    size_t i = get_global_id(0);
    keys[atomic_inc(&n[0])] = key[i]; // expect: order-dependence medium
    values[atomic_inc(&n[1])] = value[i];
}
