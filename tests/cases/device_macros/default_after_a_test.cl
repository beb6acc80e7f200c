// The name has chosen an arm before the source defines it.
// verdict: results=undecided
// undecided: unsupported
// says: __GPU__
// expect-none: result-drift
kernel void scale(global int *out)
{
#ifdef __GPU__
    out[get_global_id(0)] = 2;
#endif
}
#define __GPU__ 0
