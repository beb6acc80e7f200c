// Without signed zeros, a compiler may store x itself.
// options: -cl-no-signed-zeros
// verdict: results=undecided|differ
kernel void selected_zero(global uint *out, float x) { *out = as_uint(x == 0 ? 0.0f : x); }
