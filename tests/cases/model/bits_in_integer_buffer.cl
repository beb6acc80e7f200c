// A buffer of integers shows the sign of a zero, and the bits of a NaN.
// verdict: results=undecided|differ
typedef struct { float value; int count; } Pair;
kernel void by_cast(global uint *out, float x) { *(global float *)out = fmax(x, 0.0f); }
kernel void in_bytes(global uchar *out, float x) { vstore_half(fmin(x, 0.0f), 0, (global half *)out); }
kernel void in_field(global Pair *out, float x) { *(global float *)&out->count = fmax(x, 0.0f); }
kernel void not_a_number(global uint *out, float x) { *(global float *)out = x * INFINITY; }
