// A reserved name that is in no table may be some compiler's. That blocks a proof, and gives no witness.
// verdict: results=undecided
// undecided: unsupported
// says: with __SOME_VENDOR__
// expect-none: result-drift
#ifndef __SOME_VENDOR__
#define SCALE 2
#else
#define SCALE 3
#endif
kernel void scale(global int *out) { out[get_global_id(0)] = SCALE; }
