// Clang's evaluator folds none of these terms, but code generation does, in double.
// verdict: control=flips results=differ
#define ABOVE_ONE(term) if ((term) + 1e-10 > 1.0) *out = 1
kernel void by_bits(global int *out) { ABOVE_ONE(as_float(0x3f800000)); } // expect: branch-flip
kernel void by_comma(global int *out) { ABOVE_ONE((get_global_id(0), 1)); } // expect: branch-flip
kernel void by_store(global int *out) { global int *const p = out; ABOVE_ONE(p[1] = 1); } // expect: branch-flip
kernel void by_nan(global int *out) { ABOVE_ONE(0.0f / 0.0f > 0 ? 2 : 1); } // expect: branch-flip
kernel void by_hint(global int *out, int x) { ABOVE_ONE(__builtin_expect(1, x)); } // expect: branch-flip
