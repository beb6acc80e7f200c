// Each constant is another number where the literals are floats.
// verdict: results=differ
enum { STEPS = (int)(0.3 / 0.1) };
constant int steps = 0.3 / 0.1;
kernel void by_enum(global int *out) { *out = STEPS; }
kernel void by_constant(global int *out) { *out = steps; }
kernel void cancelled(global float *out) { *out = 1.0 - 0.9; }
kernel void lone_literal(global int *out) { *out = 2.99999999; }
kernel void compared(global int *out) { *out = 0.1 + 0.2 == 0.3; }
kernel void size(global int *out) { *out = sizeof(1.0); }
kernel void in_vector(global float4 *out) { *out = (float4)(1.0f, (float)(1.0 - 0.9), 2.0f, 3.0f); }
kernel void in_array(global int *out, uint i) { const int t[2] = {0.3 / 0.1, 1}; *out = t[i & 1]; }
