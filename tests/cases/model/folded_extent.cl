// Without doubles a row has 3 elements, and not 2.
// verdict: results=undecided
// undecided: unsupported
enum { length = (int)(0.3 / 0.1) };
typedef int Row[length];
kernel void second_row(global int *in, global int *out) { *out = ((global Row *)in)[1][0]; }
