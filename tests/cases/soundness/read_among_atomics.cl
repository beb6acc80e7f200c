// The increments commute, but what a plain read finds between them does not.
// verdict: results=differ
kernel void read_among_atomics(global int *counter, global int *out)
{
    atomic_inc(counter);
    out[get_global_id(0)] = *counter; // expect: order-dependence
}
