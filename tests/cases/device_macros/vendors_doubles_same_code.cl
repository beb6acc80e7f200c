// Either extension gives doubles, so the literal is never a float.
// verdict: control=stable results=identical
#if defined(cl_khr_fp64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#elif defined(cl_amd_fp64)
#pragma OPENCL EXTENSION cl_amd_fp64 : enable
#else
#error "needs doubles"
#endif
kernel void tenth(global const float *x, global float *out) { out[get_global_id(0)] = x[get_global_id(0)] * 0.1; }
