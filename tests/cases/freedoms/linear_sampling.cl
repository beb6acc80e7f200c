// Linear filtering has no bound, and was chosen on purpose.
// verdict: results=differ
// quiet
kernel void linear_sampling(read_only image2d_t in, global const float2 *at, global float *out)
{
    size_t i = get_global_id(0);
    const sampler_t linear = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
    out[i] = read_imagef(in, linear, at[i]).x; // expect: result-drift
}
