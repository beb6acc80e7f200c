// Sampling by the formulas of OpenCL C, "Addressing and Filter Modes", from texels that are read one by one.
// A sampler cannot be asked for its settings, so `mode` is the integer that it would be made from.
// The checker follows this code operation by operation, so it uses none that OpenCL leaves open for some operands.

@images
constant sampler_t cldrift_texel_sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

@images
bool cldrift_is_linear(int mode) {
  return (mode & (CLK_FILTER_NEAREST | CLK_FILTER_LINEAR)) == CLK_FILTER_LINEAR;
}

@images
// The two texels round the coordinate s on one axis, and the second one's weight. One outside the image is the border.
int2 cldrift_texels(int mode, float s, int size, float *weight) {
  int address = mode & (CLK_ADDRESS_NONE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_ADDRESS_CLAMP | CLK_ADDRESS_REPEAT |
                        CLK_ADDRESS_MIRRORED_REPEAT);
  float u = cldrift_drop(s);
  if (address == CLK_ADDRESS_REPEAT) u -= floor(u);
  if (address == CLK_ADDRESS_MIRRORED_REPEAT) u = fabs(u - rint(0.5 * u) - rint(0.5 * u));
  if ((mode & (CLK_NORMALIZED_COORDS_FALSE | CLK_NORMALIZED_COORDS_TRUE)) == CLK_NORMALIZED_COORDS_TRUE)
    u = cldrift_product(u, (float)size);
  u = u > -1.0 ? u : -1.0;
  u = u < (float)(size + 1) ? u : (float)(size + 1);
  if (cldrift_is_linear(mode)) u -= 0.5;
  *weight = u - floor(u);
  int2 at = convert_int_sat(floor(u)) + (int2)(0, 1);
  if (address == CLK_ADDRESS_REPEAT) at += ((at < 0) & size) - ((at >= size) & size);
  return address == CLK_ADDRESS_CLAMP ? at : clamp(at, 0, size - 1);
}

@images
// The layer of an image array.
int cldrift_layer(float s, size_t layers) {
  return clamp(convert_int_sat(rint(s)), 0, (int)layers - 1);
}

@images
float4 cldrift_blend(float4 x, float4 y, float a) {
  return (float4)(cldrift_drop(cldrift_mix(x.s0, y.s0, a)), cldrift_drop(cldrift_mix(x.s1, y.s1, a)),
                  cldrift_drop(cldrift_mix(x.s2, y.s2, a)), cldrift_drop(cldrift_mix(x.s3, y.s3, a)));
}

@images
float4 cldrift_read_imagef(read_only image1d_t image, int mode, float at) {
  float a;
  int2 i = cldrift_texels(mode, at, get_image_width(image), &a);
  float4 first = read_imagef(image, cldrift_texel_sampler, i.s0);
  if (!cldrift_is_linear(mode)) return first;
  return cldrift_blend(first, read_imagef(image, cldrift_texel_sampler, i.s1), a);
}

@images
float4 cldrift_read_imagef(read_only image1d_array_t image, int mode, float2 at) {
  float a;
  int2 i = cldrift_texels(mode, at.s0, get_image_width(image), &a);
  int layer = cldrift_layer(at.s1, get_image_array_size(image));
  float4 first = read_imagef(image, cldrift_texel_sampler, (int2)(i.s0, layer));
  if (!cldrift_is_linear(mode)) return first;
  return cldrift_blend(first, read_imagef(image, cldrift_texel_sampler, (int2)(i.s1, layer)), a);
}

@images
float4 cldrift_read_imagef(read_only image2d_t image, int mode, float2 at) {
  float a;
  float b;
  int2 i = cldrift_texels(mode, at.s0, get_image_width(image), &a);
  int2 j = cldrift_texels(mode, at.s1, get_image_height(image), &b);
  float4 first = read_imagef(image, cldrift_texel_sampler, (int2)(i.s0, j.s0));
  if (!cldrift_is_linear(mode)) return first;
  float4 upper = cldrift_blend(first, read_imagef(image, cldrift_texel_sampler, (int2)(i.s1, j.s0)), a);
  float4 lower = cldrift_blend(read_imagef(image, cldrift_texel_sampler, (int2)(i.s0, j.s1)),
                               read_imagef(image, cldrift_texel_sampler, (int2)(i.s1, j.s1)), a);
  return cldrift_blend(upper, lower, b);
}

@images
float4 cldrift_read_imagef(read_only image2d_array_t image, int mode, float4 at) {
  float a;
  float b;
  int2 i = cldrift_texels(mode, at.s0, get_image_width(image), &a);
  int2 j = cldrift_texels(mode, at.s1, get_image_height(image), &b);
  int layer = cldrift_layer(at.s2, get_image_array_size(image));
  float4 first = read_imagef(image, cldrift_texel_sampler, (int4)(i.s0, j.s0, layer, 0));
  if (!cldrift_is_linear(mode)) return first;
  float4 upper = cldrift_blend(first, read_imagef(image, cldrift_texel_sampler, (int4)(i.s1, j.s0, layer, 0)), a);
  float4 lower = cldrift_blend(read_imagef(image, cldrift_texel_sampler, (int4)(i.s0, j.s1, layer, 0)),
                               read_imagef(image, cldrift_texel_sampler, (int4)(i.s1, j.s1, layer, 0)), a);
  return cldrift_blend(upper, lower, b);
}

@images
// The blend within the slice k.
float4 cldrift_read_slice(read_only image3d_t image, int2 i, int2 j, int k, float a, float b) {
  float4 upper = cldrift_blend(read_imagef(image, cldrift_texel_sampler, (int4)(i.s0, j.s0, k, 0)),
                               read_imagef(image, cldrift_texel_sampler, (int4)(i.s1, j.s0, k, 0)), a);
  float4 lower = cldrift_blend(read_imagef(image, cldrift_texel_sampler, (int4)(i.s0, j.s1, k, 0)),
                               read_imagef(image, cldrift_texel_sampler, (int4)(i.s1, j.s1, k, 0)), a);
  return cldrift_blend(upper, lower, b);
}

@images
float4 cldrift_read_imagef(read_only image3d_t image, int mode, float4 at) {
  float a;
  float b;
  float c;
  int2 i = cldrift_texels(mode, at.s0, get_image_width(image), &a);
  int2 j = cldrift_texels(mode, at.s1, get_image_height(image), &b);
  int2 k = cldrift_texels(mode, at.s2, get_image_depth(image), &c);
  if (!cldrift_is_linear(mode)) return read_imagef(image, cldrift_texel_sampler, (int4)(i.s0, j.s0, k.s0, 0));
  return cldrift_blend(cldrift_read_slice(image, i, j, k.s0, a, b), cldrift_read_slice(image, i, j, k.s1, a, b), c);
}
