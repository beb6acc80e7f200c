// Clang emits a constant for each of these, although they name variables.
// flags: -cl-std=CL2.0
// verdict: results=differ
#define FIXED 1
kernel void by_choice(global int *out, float x) { *out = (FIXED ? 0.3 : x) / 0.1; } // expect: index-flip
kernel void by_comma(global int *out, int j) { *out = (j++, 0.3) / 0.1; } // expect: index-flip
kernel void by_assignment(global int *out, int n) { *out = (n = 3) * 0.1 / 0.1 <= 3.0; } // expect: branch-flip
kernel void as_condition(global int *out) { if (1e-50) *out = 1; else *out = 2; } // expect: branch-flip
kernel void as_test(global int *out) { if (0.1 + 0.2 == 0.3) *out = 1; else *out = 2; } // expect: branch-flip
kernel void sign_of_zero(global int *out) { *out = as_int((float)((0.3 / 0.1 - 3.0) * 0.0)); }
kernel void in_block(global int *out) { int (^f)(void) = ^{ return (int)(0.3 / 0.1); }; *out = f(); }
