// Neither Clang's answers nor the same answer to both take the first arm.
// verdict: results=undecided
// undecided: unsupported
// says: __has_builtin
// expect-none: result-drift
#if __has_builtin(__builtin_other) && !__has_builtin(__builtin_fmaf)
#define SCALE 2
#else
#define SCALE 3
#endif
kernel void scale(global int *out) { out[get_global_id(0)] = SCALE; }
