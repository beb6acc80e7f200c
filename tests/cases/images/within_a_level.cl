// verdict: results=within-tolerance
#define AT (int2)(get_global_id(0), get_global_id(1))
// cldrift: format in unorm8
// cldrift: format out unorm8
// cldrift: tolerance abs:0.004
kernel void dimmed(read_only image2d_t in, write_only image2d_t out) { write_imagef(out, AT, read_imagef(in, AT) * 0.7f + 0.1f); }
// cldrift: format in unorm8
// cldrift: format out float
// cldrift: tolerance abs:2e-7
kernel void widened(read_only image2d_t in, write_only image2d_t out) { write_imagef(out, AT, read_imagef(in, AT)); }
// cldrift: format out half
// cldrift: range x [1, 2]
// cldrift: tolerance abs:1e-3
kernel void halves(write_only image2d_t out, float x) { write_imagef(out, AT, x); }
