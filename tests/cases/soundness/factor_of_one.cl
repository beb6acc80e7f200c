// A compiler drops a factor of one, and fuses the product behind it.
// verdict: results=differ
#define ALPHA 1.0f
kernel void times_one(global float *out, float a, float b, float c) { *out = ALPHA * (a * b) + c; }
kernel void times_minus_one(global float *out, float a, float b, float c) { *out = a * b * -1.0f + c; }
kernel void over_one(global float *out, float a, float b, float c) { *out = a * b / 1.0f + c; }
kernel void there_and_back(global float *out, float a, float b, float c) { double p = a * b; *out = (float)p + c; }
kernel void widened(global double *out, float a, float b, double c) { *out = a * b + c; }
