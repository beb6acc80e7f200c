// Images of every shape and channel type, without filtering. They are 8 by 5 by 3, as far as their shape goes.
// launch: 256 16
// elements: 24
// sampler: 0x14
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

constant sampler_t none = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
constant sampler_t scaled = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant sampler_t repeat = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
constant sampler_t mirror = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_NEAREST;

float4 fetch(read_only image2d_t image, sampler_t sampler, float2 at) { return read_imagef(image, sampler, at); }

kernel void reads(read_only image1d_t line, read_only image2d_t plane, read_only image3d_t volume,
                  read_only image1d_array_t lines, read_only image2d_array_t planes, read_only image2d_t ints,
                  read_only image3d_t uints, sampler_t given, global const uint4* in, global float4* out,
                  global int4* whole) {
  const size_t id = get_global_id(0);
  const int4 at = convert_int4(in[id] % 13) - 3, inside = convert_int4(in[id] % (uint4)(8, 5, 3, 1));
  const float4 place = convert_float4(in[id] % 97) / 8 - 2.0625f;
  global float4* o = out + id * 24;
  *o++ = read_imagef(line, edge, at.x);
  *o++ = read_imagef(line, border, place.x);
  *o++ = read_imagef(line, inside.x);
  *o++ = read_imagef(plane, none, inside.xy);
  *o++ = read_imagef(plane, inside.xy);
  *o++ = read_imagef(plane, edge, at.xy);
  *o++ = read_imagef(plane, border, at.xy);
  *o++ = read_imagef(plane, given, at.xy);
  *o++ = fetch(plane, edge, place.xy);
  *o++ = fetch(plane, given, place.xy);
  *o++ = fetch(plane, scaled, place.xy / 4);
  *o++ = fetch(plane, repeat, place.xy / 4);
  *o++ = fetch(plane, mirror, place.xy / 4);
  *o++ = read_imagef(volume, edge, at);
  *o++ = read_imagef(volume, border, place);
  *o++ = read_imagef(volume, repeat, place / 4);
  *o++ = read_imagef(lines, edge, at.xy);
  *o++ = read_imagef(lines, border, place.xy);
  *o++ = read_imagef(planes, border, at);
  *o++ = read_imagef(planes, edge, place);
  *o++ = read_imagef(planes, inside);
  global int4* w = whole + id * 24;
  *w++ = read_imagei(ints, border, at.xy);
  *w++ = read_imagei(ints, mirror, place.xy / 4);
  *w++ = as_int4(read_imageui(uints, edge, at));
  *w++ = (int4)(get_image_width(line), get_image_height(plane), get_image_depth(volume), get_image_width(lines));
  *w++ = (int4)(get_image_dim(plane), get_image_dim(planes));
  *w++ = get_image_dim(volume);
  *w++ = (int4)(get_image_array_size(lines), get_image_array_size(planes), 0, 0);
  *w++ = (int4)(get_image_channel_data_type(plane), get_image_channel_data_type(ints),
                get_image_channel_data_type(uints), get_image_channel_order(plane));
}

kernel void writes(write_only image1d_t line, write_only image2d_t plane, write_only image3d_t volume,
                   write_only image1d_array_t lines, write_only image2d_array_t planes,
                   global const float4* floats, global const int4* ints) {
  const int id = get_global_id(0);
  const int4 at = (int4)(id % 8, id / 8 % 5, id / 40, 0);
  if (id < 7) write_imagef(line, id, floats[id]);
  if (id < 39) write_imagef(plane, at.xy, floats[id]);
  if (id < 39) write_imagei(lines, at.xy, ints[id]);
  if (id < 119) write_imageui(volume, at, as_uint4(ints[id]));
  if (id < 119) write_imagef(planes, at, floats[id]);
}
