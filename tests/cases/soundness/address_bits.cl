// Where an array lies is the device's own affair.
// verdict: results=undecided
kernel void is_aligned(global float *out, local float *tile, float a, float b) { *out = ((size_t)tile & 15) == 0 ? a : b; }
kernel void page_of(global int *out, global const float *in) { *out = (size_t)in & 4095; }
