// The texel that is written is an address like any other.
// verdict: control=undecided|flips
kernel void texel_by_arrival(write_only image2d_t image, global int *next)
{
    write_imagei(image, (int2)(atomic_inc(next), 0), (int4)(get_global_id(0))); // expect: order-dependence
}
