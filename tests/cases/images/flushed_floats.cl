// A float image may flush a subnormal as it is read or written.
// flags: --subnormals --range 'in=[1e-40,1e-39]' --image-format in=float --image-format out=float
// verdict: results=differ
kernel void reads(read_only image2d_t in, global float *out) { if (!get_global_id(0)) *out = read_imagef(in, (int2)(0)).x; } // expect: result-drift
kernel void writes(write_only image2d_t out, float in) { write_imagef(out, (int2)(get_global_id(0), 0), in); } // expect: result-drift
