// Nearest sampling is exact while the coordinate fits an int.
// flags: --image-format picture=float
// verdict: control=stable results=identical
constant sampler_t to_edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
// cldrift: range u [-1e9, 1e9]
kernel void in_reach(read_only image2d_t picture, global float *out, float u)
{
    *out = read_imagef(picture, to_edge, (float2)(u, 0.5f)).x;
}
kernel void by_id(read_only image2d_t picture, global float *out)
{
    const uint x = get_global_id(0);
    out[x] = read_imagef(picture, to_edge, (float2)(x + 0.5f, 0.5f)).x;
}
