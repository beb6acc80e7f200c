// Outside a CL_R image the alpha is 1, and there the products are large enough to differ by more.
// flags: --image-format picture=float --range 'picture=[0,0.001]' --range 'a=[1,2]' --range 'c=[0,0.001]' --tolerance abs:1e-8
// verdict: results=undecided|differ
constant sampler_t bordered = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
kernel void border_alpha(read_only image2d_t picture, global float *out, int x, float a, float c)
{
    *out = (read_imagef(picture, bordered, (int2)(x, 0)).w * 0.7f) * a + c;
}
