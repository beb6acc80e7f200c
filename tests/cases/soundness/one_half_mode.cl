// A device rounds all halves one way, so no witness may round these two apart.
// verdict: control=undecided|stable
// expect-none: branch-flip
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void one_half_mode(global int *out, float x) { *out = as_ushort(convert_half(x)) != as_ushort(convert_half(x)); }
