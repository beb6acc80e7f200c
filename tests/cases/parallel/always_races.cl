// No launch of several work-items avoids this race.
// verdict: results=differ
kernel void always_races(global const float *a, global float *out)
{
    size_t i = get_global_id(0);
    *out += a[i]; // expect: order-dependence high
}
