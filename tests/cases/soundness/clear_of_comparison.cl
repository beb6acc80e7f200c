// However its terms are moved, this comparison is far from its boundary.
// options: -cl-unsafe-math-optimizations
// flags: --range 'a=[1,2]' --range 'b=[1,2]'
// verdict: control=stable results=identical
kernel void clear_of_comparison(global int *out, float a, float b) { *out = a + b > 1.5f; }
