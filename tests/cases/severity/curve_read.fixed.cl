// Reads a curve between its samples, and blends them itself.
// flags: --range 'curve=[0,100]' --range 'place=[0,6]' --tolerance abs:1e-3 --image-format curve=float
// verdict: control=stable results=within-tolerance
// quiet
constant sampler_t how = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
kernel void curve_read(read_only image1d_t curve, global const float *place, global float *height)
{
    size_t i = get_global_id(0);
    int left = (int)place[i];
    float a = read_imagef(curve, how, left).x, b = read_imagef(curve, how, left + 1).x;
    height[i] = a + (b - a) * (place[i] - left);
}
