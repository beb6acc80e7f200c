// The file is not for Apple's devices, so their arm is never run.
// verdict: control=stable results=identical
#ifdef __APPLE__
#error "not for this platform"
#define STEP 2
#else
#define STEP 1
#endif
kernel void step_up(global int *x) { x[get_global_id(0)] += STEP; }
