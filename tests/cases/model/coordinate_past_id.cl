// The last ids, with this offset, do not fit an int.
// flags: --image-format picture=float
// verdict: control=undecided|flips
constant sampler_t to_edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
kernel void far_ahead(read_only image2d_t picture, global float *out)
{
    const uint x = get_global_id(0);
    out[x] = read_imagef(picture, to_edge, (float2)(x + 5e8f, 0.5f)).x;
}
