// A loop that waits for the bits of a sum is no mere retry: it may end on one platform alone.
// options: -cl-std=CL2.0
// verdict: control=flips|undecided
kernel void spin_on_a_sum(global atomic_int *flag, global int *out, float a, float b, float c)
{
    while (atomic_load(flag) != as_int(a * b + c)) {
    }
    out[get_global_id(0)] = 1;
}
