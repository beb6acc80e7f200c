// This source names no double type, so the literal is a float on some devices.
// verdict: results=differ
kernel void named_like_double(global float *out, float double1) { *out = double1 * 0.1; }
