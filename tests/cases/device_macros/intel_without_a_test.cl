// Only Intel's compilers build this, and the width is fixed.
// flags: --local-size 16
// verdict: control=stable results=identical
__attribute__((intel_reqd_sub_group_size(8)))
kernel void rotate_lanes(global const uint *in, global uint *out)
{
    uint x = intel_sub_group_block_read(in + 8 * get_sub_group_id());
    out[get_global_id(0)] = intel_sub_group_shuffle_down(x, x, 1u);
}
