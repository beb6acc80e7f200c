// A proof that assumes no race would be empty here.
// verdict: results=undecided
// says: race
kernel void always_races(global const float *a, global const float *b, global const float *c, global float *out)
{
    size_t i = get_global_id(0);
    *out += a[i];
}
