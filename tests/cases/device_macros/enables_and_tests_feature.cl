// The feature's macro asks the same as the extension's.
// options: -cl-std=CL3.0
// verdict: results=differ
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#ifdef __opencl_c_fp64 // expect: result-drift medium
#define SCALE 2
#else
#define SCALE 3
#endif
kernel void scale(global int *out) { out[get_global_id(0)] = SCALE; }
