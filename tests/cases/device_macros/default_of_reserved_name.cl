// The default holds only where the compiler does not define the name.
// verdict: results=undecided
// undecided: unsupported
// says: __GPU__
// expect-none: result-drift
#ifndef __GPU__
#define __GPU__ 0
#endif
#define SCALE (__GPU__ ? 2 : 3)
kernel void scale(global int *out) { out[get_global_id(0)] = SCALE; }
