// verdict: results=identical
// assumes: initialised
kernel void whole(global int *out, int n) { int x; if (n != 12345) x = 0; out[0] = x; out[1] = 1; }
kernel void overlaid(global uchar3 *out, uchar3 in)
{
    union { uchar3 bytes; short halves[2]; } both;
    both.bytes = in;
    both.halves[0] = 3;
    *out = both.bytes;
}
