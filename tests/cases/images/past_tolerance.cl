// A tolerance is one on what the image holds, and not on what the kernel wrote.
// verdict: results=undecided|differ
#define AT (int2)(get_global_id(0), get_global_id(1))
// cldrift: format in unorm8
// cldrift: format out unorm8
// cldrift: tolerance abs:0.0039
kernel void dimmed(read_only image2d_t in, write_only image2d_t out) { write_imagef(out, AT, read_imagef(in, AT) * 0.7f + 0.1f); } // expect: result-drift
// cldrift: format in unorm8
// cldrift: format out float
// cldrift: tolerance abs:1e-7
kernel void widened(read_only image2d_t in, write_only image2d_t out) { write_imagef(out, AT, read_imagef(in, AT)); } // expect: result-drift
// Toward zero this is the largest half, and to nearest it is Inf.
// cldrift: format out half
// cldrift: range x [65530, 65535]
// cldrift: tolerance abs:100
kernel void overflows(write_only image2d_t out, float x) { write_imagef(out, AT, x); } // expect: nonfinite-flip
// cldrift: format in half
// cldrift: format out half
// cldrift: range in [1e-5, 5e-5]
// cldrift: tolerance abs:1e-6
kernel void flushes(read_only image2d_t in, write_only image2d_t out) { write_imagef(out, AT, read_imagef(in, AT)); } // expect: result-drift
