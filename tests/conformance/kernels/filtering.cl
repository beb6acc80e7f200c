// Linear filtering, for which OpenCL gives formulas but no accuracy.
// launch: 256 16
// elements: 16
// sampler: 0x23
// tolerance: .0001

constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
constant sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
constant sampler_t repeat = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
constant sampler_t mirror = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;

kernel void filter(read_only image1d_t line, read_only image2d_t plane, read_only image3d_t volume,
                   read_only image2d_array_t planes, sampler_t given, global const uint4* in,
                   global float4* out) {
  const size_t id = get_global_id(0);
  const float4 place = convert_float4(in[id] % 1009) / 83 - 2;
  global float4* o = out + id * 16;
  *o++ = read_imagef(line, edge, place.x);
  *o++ = read_imagef(line, repeat, place.x / 4);
  *o++ = read_imagef(plane, edge, place.xy);
  *o++ = read_imagef(plane, border, place.xy);
  *o++ = read_imagef(plane, repeat, place.xy / 4);
  *o++ = read_imagef(plane, mirror, place.xy / 4);
  *o++ = read_imagef(plane, given, place.xy / 8);
  *o++ = read_imagef(volume, edge, place);
  *o++ = read_imagef(volume, border, place);
  *o++ = read_imagef(volume, mirror, place / 4);
  *o++ = read_imagef(planes, edge, place);
}
