// The sign of a zero shows once other bits are written beside it.
// verdict: results=undecided|differ
kernel void torn_zero(global float *out, float x)
{
    *out = fmax(x, 0.0f);
    ((global uchar *)out)[2] = 0x80;
}
