// Only the border makes the divisor small.
// flags: --range 'in=[0.5,2]' --range 'w=[0.5,2]' --tolerance abs:1e-4
// verdict: results=differ
// cldrift: format in float
kernel void beside_the_image(read_only image2d_t in, float w, global float *out)
{
    const sampler_t with_border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    float texel = read_imagef(in, with_border, (int2)((int)get_global_id(0) - 1, 0)).x;
    out[get_global_id(0)] = w / (texel + 1e-5f); // expect: result-drift
}
