// Without doubles the table holds 3, and the conversion is out of range.
// verdict: results=undecided|differ
constant int steps[2] = {0.3 / 0.1, 1};
kernel void in_table(global int *out, uint i) { *out = steps[i & 1]; }
kernel void out_of_range(global int *out) { *out = (int)2147483647.0; } // expect: index-flip
