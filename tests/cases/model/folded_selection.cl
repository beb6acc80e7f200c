// Without doubles the literal is a float.
// verdict: results=undecided
// undecided: unsupported
kernel void by_type(global int *out, int a, int b) { *out = _Generic(0.1, float: a, default: b); }
