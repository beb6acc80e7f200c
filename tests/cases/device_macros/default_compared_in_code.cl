// Only one value of the name gives other code.
// verdict: results=undecided
// undecided: unsupported
// says: __WAVE_SIZE
// expect-none: result-drift
#ifndef __WAVE_SIZE
#define __WAVE_SIZE 32
#endif
kernel void scale(global int *out) { out[get_global_id(0)] = __WAVE_SIZE == 64 ? 2 : 3; }
