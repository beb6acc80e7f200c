// No format converts these inexactly.
// verdict: control=stable results=identical
#define AT (int2)(get_global_id(0), get_global_id(1))
kernel void integers(read_only image2d_t in, write_only image2d_t out) { write_imageui(out, AT, read_imageui(in, AT) + 1); }
kernel void black(write_only image2d_t out) { write_imagef(out, AT, (float4)(0, 0, 0, 1)); }
