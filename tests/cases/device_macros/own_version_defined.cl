// Every device that accepts the option knows the macro.
// options: -cl-std=CL2.0
// verdict: control=stable results=identical
#ifdef CL_VERSION_2_0
#define SCALE 2
#else
#define SCALE 3
#endif
kernel void scale(global int *out) { out[get_global_id(0)] = SCALE; }
