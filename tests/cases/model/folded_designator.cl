// The element that is set is another where the literals are floats.
// verdict: results=undecided|unsupported|differ
kernel void designated(global int *out, uint i) { int t[4] = {[(int)(0.3 / 0.1)] = 7}; *out = t[i & 3]; }
