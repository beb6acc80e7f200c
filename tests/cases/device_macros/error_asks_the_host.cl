// On NVIDIA, the host defines the macro, and the file builds.
// verdict: results=undecided
#ifdef __NV_CL_C_VERSION
#ifndef STEP
#error "define STEP"
#endif
#else
#define STEP 1
#endif
kernel void step_up(global int *x) { x[get_global_id(0)] += STEP; }
