constant sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

// Whatever sampler the host passes, it may not filter integers.
kernel void resample(read_only image2d_t labels, sampler_t sampler, global uint *out, float scale, float shift)
{
    int x = get_global_id(0);
    out[x] = read_imageui(labels, sampler, (float2)(x * scale + shift, 0.5f)).x; // expect: index-flip medium
}

kernel void at_centres(read_only image2d_t labels, global uint4 *out)
{
    int x = get_global_id(0);
    out[x] = read_imageui(labels, linear, (float2)(x + 0.5f, 0.5f)); // expect: result-drift medium
}
