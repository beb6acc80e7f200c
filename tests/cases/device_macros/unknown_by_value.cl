// Only one value of the name takes the first arm.
// verdict: results=undecided
// undecided: unsupported
// says: with __VENDOR_VERSION
// expect-none: result-drift
#if __VENDOR_VERSION > 4 && __VENDOR_VERSION < 6
#define SCALE 2
#else
#define SCALE 3
#endif
kernel void scale(global int *out) { out[get_global_id(0)] = SCALE; }
