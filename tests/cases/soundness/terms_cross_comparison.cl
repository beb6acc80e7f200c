// Under unsafe math, terms cancel and move across a comparison.
// options: -cl-unsafe-math-optimizations
// verdict: control=flips
kernel void converged(global int *done, float sum, float term)
{
    *done = sum + term == sum; // expect: branch-flip
}
// cldrift: range x [0, 2]
kernel void moved(global int *out, float x)
{
    *out = x + 0.5f >= 1.0f; // expect: branch-flip
}
