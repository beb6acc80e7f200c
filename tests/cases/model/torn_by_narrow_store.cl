// A small gap in the upper part of a number is a large one in all of it.
// flags: --range 'a=[0,2]' --range 'b=[0,2]' --range 'c=[0,1]' --tolerance abs:2
// verdict: results=undecided|differ
#define ARGS float a, float b, float c
kernel void upper_half(global int *out, ARGS) { *out = 0; ((global short *)out)[1] = a * b + c > 1; } // expect: branch-flip
kernel void in_a_double(global double *out, ARGS) { ((global float *)out)[1] = (a * b + c) + 1000; }
