// A device may have AMD's doubles and lack the standard ones.
// verdict: results=differ
#if defined(cl_khr_fp64) // expect: result-drift medium
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define SCALE 2.0
#elif defined(cl_amd_fp64)
#pragma OPENCL EXTENSION cl_amd_fp64 : enable
#define SCALE 3.0
#else
#error "needs doubles"
#endif
kernel void scale(global double *out) { out[get_global_id(0)] = SCALE; }
