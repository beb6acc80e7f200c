// Each of these is the same everywhere only in a float image.
// verdict: results=undecided
// undecided: condition
// says: "format picture float"
// quiet
#define AT (int2)(get_global_id(0), get_global_id(1))
kernel void reads(read_only image2d_t picture, global float *out) { if (!get_global_id(0)) *out = read_imagef(picture, (int2)(0)).x; }
kernel void writes(write_only image2d_t picture, float x) { write_imagef(picture, AT, x); }
kernel void writes_a_tie(write_only image2d_t picture) { write_imagef(picture, AT, 0.5f); }
