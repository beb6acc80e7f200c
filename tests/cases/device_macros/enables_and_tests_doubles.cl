// A device without doubles may only warn of the pragma, and take the other arm.
// verdict: results=differ
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#ifdef cl_khr_fp64 // expect: result-drift medium
#define SCALE 2
#else
#define SCALE 3
#endif
kernel void scale(global int *out) { out[get_global_id(0)] = SCALE; }
