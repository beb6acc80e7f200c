// The name stands nowhere in the text, and its warning is turned off.
// verdict: results=undecided
// undecided: unsupported
// says: with __SOME_VENDOR
// expect-none: result-drift
#pragma clang diagnostic ignored "-Wundef"
#define JOIN(a, b) a##b
#if JOIN(__SOME, _VENDOR)
#define SCALE 2
#else
#define SCALE 3
#endif
kernel void scale(global int *out) { out[get_global_id(0)] = SCALE; }
