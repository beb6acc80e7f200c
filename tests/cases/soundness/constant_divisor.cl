// verdict: results=identical
// assumes: defined-division
kernel void minus_one(global int *out, int x) { *out = x / -1; }
kernel void zero(global int *out, int x) { int none = 0; *out = x == 70001 ? x / none : x; }
