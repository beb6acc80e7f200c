// OpenCL does not define an integer read of a normalised image.
// verdict: results=undecided
// undecided: unsupported
// cldrift: format in unorm8
kernel void wrong_type(read_only image2d_t in, global uint *out) { *out = read_imageui(in, (int2)(0)).x; }
