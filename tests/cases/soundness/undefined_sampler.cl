// OpenCL defines neither filtering at integer coordinates nor repeating at ones that are not normalised.
// flags: --image-format image=float
// verdict: results=undecided|differ
const sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
const sampler_t repeating = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
kernel void filtered(read_only image2d_t image, global float4 *out) { *out = read_imagef(image, linear, (int2)(1, 0)); } // expect: result-drift medium
kernel void repeated(read_only image2d_t image, global float4 *out) { *out = read_imagef(image, repeating, (float2)(-1.5f, 0.5f)); }
