// A device of OpenCL 1.2 need not know the macro of a later version.
// verdict: results=undecided
// undecided: unsupported
// says: without CL_VERSION_2_0
// expect-none: result-drift
#ifdef CL_VERSION_2_0
#define SCALE 2
#else
#define SCALE 3
#endif
kernel void scale(global int *out) { out[get_global_id(0)] = SCALE; }
