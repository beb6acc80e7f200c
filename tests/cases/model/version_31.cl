// options: -cl-std=CL3.1
// verdict: results=identical
#if __OPENCL_C_VERSION__ == CL_VERSION_3_1 && CL_VERSION_3_1 == 310
kernel void version_31(global uint *out, uint x) { out[get_global_id(0)] = bit_reverse(x); }
#endif
