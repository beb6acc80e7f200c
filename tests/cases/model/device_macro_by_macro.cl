// Some compiler may answer this test otherwise.
// verdict: results=identical
// assumes: same-source
#define NEW (VENDOR_VERSION > 1)
#if NEW
#define SCALE 2
#else
#define SCALE 3
#endif
kernel void scale(global int *out) { out[get_global_id(0)] = SCALE; }
