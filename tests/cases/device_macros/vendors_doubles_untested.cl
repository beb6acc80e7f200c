// The second arm is for a device with AMD's doubles, though nothing tests for them.
// verdict: results=differ
#ifdef cl_khr_fp64 // expect: result-drift medium
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define SCALE 2.0
#else
#pragma OPENCL EXTENSION cl_amd_fp64 : enable
#define SCALE 3.0
#endif
kernel void scale(global double *out) { out[get_global_id(0)] = SCALE; }
