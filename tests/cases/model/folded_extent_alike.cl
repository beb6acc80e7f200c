// An extent that is the same without doubles costs no proof.
// verdict: results=identical
enum { length = (int)(0.5 / 0.25) };
typedef int Row[length];
kernel void second_row(global int *in, global int *out) { *out = ((global Row *)in)[1][0]; }
