// The level 51 may be read above 0.2.
// verdict: control=flips results=differ
// says: CL_UNORM_INT8
// cldrift: format in unorm8
kernel void threshold(read_only image2d_t in, global uchar *mask)
{
    int x = get_global_id(0);
    mask[x] = read_imagef(in, (int2)(x, 0)).x > 0.2f ? 255 : 0; // expect: branch-flip
}
