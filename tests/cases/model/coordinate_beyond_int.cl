// A texel is picked by a conversion to int. Far to the right, PoCL reads the first one and not the last.
// flags: --image-format picture=float --range 'u=[3e9,4e9]'
// verdict: results=undecided|differ
constant sampler_t to_edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
kernel void far_right(read_only image2d_t picture, global float *out, float u)
{
    *out = read_imagef(picture, to_edge, (float2)(u, 0.5f)).x; // expect: index-flip
}
