// Without a size, a total may have any number of terms.
// flags: --range 'x=[0,1]' --range total=0 --tolerance rel:1e-2
// verdict: results=undecided
// says: state --global-size
void add(volatile global float *p, float v)
{
    float old;
    do
        old = *p;
    while (atomic_cmpxchg((volatile global int *)p, as_int(old), as_int(old + v)) != as_int(old));
}

kernel void open_count(global const float *x, global float *total)
{
    add(total, x[get_global_id(0)]);
}
