// A device without halves may only warn of the pragma, and take the other arm.
// verdict: results=differ
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#ifdef cl_khr_fp16 // expect: result-drift medium
#define SCALE 2
#else
#define SCALE 3
#endif
kernel void scale(global int *out) { out[get_global_id(0)] = SCALE; }
