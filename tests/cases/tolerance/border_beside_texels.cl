// A texel is at least a half, and the border is zero. Nothing lies between.
// flags: --range 'in=[0.5,2]' --tolerance abs:1e-5 --engine bounds
// verdict: results=within-tolerance
// cldrift: format in float
kernel void reciprocal(read_only image2d_t in, global float *out)
{
    const sampler_t with_border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    float texel = read_imagef(in, with_border, (int2)(get_global_id(0), 0)).x;
    out[get_global_id(0)] = texel > 0 ? 1 / texel : 0;
}
