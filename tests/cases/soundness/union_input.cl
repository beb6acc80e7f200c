// As a float these bits are a NaN, but the host passes an int.
// verdict: results=undecided|differ
typedef union { float real; int whole; } Cell;
kernel void union_input(global float *out, global const Cell *cell, float a, float b, float c)
{
    *out = cell->whole == -1 ? a * b + c : a;
}
