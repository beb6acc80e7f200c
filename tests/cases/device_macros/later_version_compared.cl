// Where the macro is undefined it counts as 0, so the oldest devices take the arm for new ones.
// verdict: results=undecided
// undecided: unsupported
// says: without CL_VERSION_2_0
// expect-none: result-drift
#if __OPENCL_C_VERSION__ >= CL_VERSION_2_0
#define SCALE 2
#else
#define SCALE 3
#endif
kernel void scale(global int *out) { out[get_global_id(0)] = SCALE; }
