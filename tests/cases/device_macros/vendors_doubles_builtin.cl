// A device that has doubles by its vendor's extension has the functions on them too.
// verdict: control=stable results=identical
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#elif defined(cl_amd_fp64)
#pragma OPENCL EXTENSION cl_amd_fp64 : enable
#endif
kernel void root(global const double *x, global double *out) { out[get_global_id(0)] = sqrt(fabs(x[get_global_id(0)])); }
