// Some compiler may answer this test otherwise.
// verdict: results=identical
// assumes: same-source
#ifndef __SOME_VENDOR__
#define SCALE 2
#else
#define SCALE 3
#endif
kernel void scale(global int *out) { out[get_global_id(0)] = SCALE; }
