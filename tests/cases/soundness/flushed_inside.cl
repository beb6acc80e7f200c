// The product inside mad may flush.
// flags: --subnormals --tolerance rel:1e-2
// verdict: results=undecided|differ
// least-gap: 1e-38
// cldrift: range a [1e-20, 1e-17]
// cldrift: range b [1e-18, 2e-18]
// cldrift: range c [2e-38, 1e-30]
kernel void in_mad(global float *out, float a, float b, float c)
{
    *out = mad(a, b, c); // expect: result-drift
}
