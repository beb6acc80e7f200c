// The name is never read, but the conditional that defines it is no include guard.
// verdict: results=undecided
// undecided: unsupported
// says: __GPU__
// expect-none: result-drift
#ifndef __GPU__
#define __GPU__
#define SCALE 2
#else
#define SCALE 3
#endif
kernel void scale(global int *out) { out[get_global_id(0)] = SCALE; }
