// A fallback for compilers without the operator does not answer for those that have it.
// verdict: results=undecided
// undecided: unsupported
// says: __has_builtin
// expect-none: result-drift
#ifndef __has_builtin
#define __has_builtin(x) 0
#endif
#if __has_builtin(__builtin_amdgcn_rcpf)
#define SCALE 2
#else
#define SCALE 3
#endif
kernel void scale(global int *out) { out[get_global_id(0)] = SCALE; }
