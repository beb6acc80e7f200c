// Each of these formats leaves a device some room.
// verdict: results=differ
// quiet
#define AT (int2)(get_global_id(0), get_global_id(1))
// cldrift: format in snorm16
// cldrift: format out float
kernel void reads_levels(read_only image2d_t in, write_only image2d_t out) { write_imagef(out, AT, read_imagef(in, AT)); }
// cldrift: format out unorm8
kernel void writes_a_tie(write_only image2d_t out) { write_imagef(out, AT, 0.5f); }
// cldrift: format in unorm16
// cldrift: format out unorm8
kernel void drops_bits(read_only image2d_t in, write_only image2d_t out) { write_imagef(out, AT, read_imagef(in, AT)); }
// cldrift: format out half
// cldrift: range x [1, 2]
kernel void writes_halves(write_only image2d_t out, float x) { write_imagef(out, AT, x); }
