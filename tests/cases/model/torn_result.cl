// A float whose exponent is overwritten afterwards is another number, with a far wider gap.
// flags: --range 'a=[1,2]' --range 'b=[1,2]' --tolerance abs:1e-3
// verdict: results=undecided|differ
kernel void torn(global float *out, float a, float b)
{
    *out = a * b + 1.0f; // expect: result-drift
    ((global uchar *)out)[3] = 0x4f;
}
kernel void seldom_torn(global float *out, float a, float b, uint key)
{
    *out = a * b + 1.0f;
    if (key * 2654435761u == 0x12345678u) ((global uchar *)out)[3] = 0x4f;
}
