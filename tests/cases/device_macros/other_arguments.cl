// The host passes doubles to one device and floats to another.
// verdict: results=undecided
// says: takes other arguments
#ifdef cl_khr_fp64
typedef double real;
#else
typedef float real;
#endif
kernel void copy(global const real *in, global real *out) { out[get_global_id(0)] = in[get_global_id(0)]; }
