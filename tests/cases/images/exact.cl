// verdict: control=stable results=identical
#define AT (int2)(get_global_id(0), get_global_id(1))
// cldrift: format in float
// cldrift: format out float
kernel void floats(read_only image2d_t in, write_only image2d_t out) { write_imagef(out, AT, read_imagef(in, AT) + 1.0f); }
// cldrift: format in half
// cldrift: format out float
kernel void widened(read_only image2d_t in, write_only image2d_t out) { write_imagef(out, AT, read_imagef(in, AT) > 0.25f ? 1.0f : 0.3f); }
// cldrift: format in unorm8
// cldrift: format out unorm8
kernel void swapped(read_only image2d_t in, write_only image2d_t out) { write_imagef(out, AT, read_imagef(in, AT).zyxw); }
// 0.5 lies between two levels.
// cldrift: format in unorm8
// cldrift: format out unorm8
kernel void between_levels(read_only image2d_t in, write_only image2d_t out) { write_imagef(out, AT, read_imagef(in, AT).x > 0.5f ? 1.0f : 0.0f); }
// cldrift: format out unorm8
kernel void near_a_level(write_only image2d_t out) { write_imagef(out, AT, 0.2f); }
// cldrift: format in half
// cldrift: format out half
// cldrift: range in [0.01, 100]
kernel void normal_halves(read_only image2d_t in, write_only image2d_t out) { write_imagef(out, AT, read_imagef(in, AT)); }
