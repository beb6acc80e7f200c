// Devices have other versions of Clang.
// verdict: results=undecided
// undecided: unsupported
// says: __clang_major__
// expect-none: result-drift
#if __clang_major__ >= 15
#define SCALE 2
#else
#define SCALE 3
#endif
kernel void scale(global int *out) { out[get_global_id(0)] = SCALE; }
