// vload and vstore, with the half forms in every rounding mode.
// launch: 256 16
// elements: 128

kernel void whole(global const float* in, constant short* shorts, global float* out, global short* out_shorts,
                  local float* scratch) {
  const size_t id = get_global_id(0);
  global float* o = out + id * 128;
  vstore2(vload2(id, in + 1), 0, o);
  vstore3(vload3(id, in), 1, o);
  vstore4(vload4(id, in + 3), 2, o + 1);
  vstore8(vload8(id, in), 2, o);
  vstore16(vload16(id, in + 5), 2, o);
  float own[7] = {0};
  vstore3(vload3(id, in), id & 1, own + 1);
  vstore4(vload4(0, own + 2), get_local_id(0), scratch);
  vstore3(vload3(0, scratch + 4 * get_local_id(0) + 1), 20, o);
  vstore3(vload3(id, shorts), id, out_shorts);
}

#define MODES(f, x, room)                                                                  \
  f(x, 1, h), f##_rte(x, 1, h + room), f##_rtz(x, 1, h + 2 * room), f##_rtp(x, 1, h + 3 * room), \
      f##_rtn(x, 1, h + 4 * room), h += 6 * room

kernel void halves(global const half* in, global const float4* floats, global const double2* doubles,
                   global float* out, global half* stored) {
  const size_t id = get_global_id(0);
  global float* o = out + id * 128;
  o[0] = vload_half(id, in);
  vstore2(vload_half2(id, in + 1), 1, o);
  vstore3(vload_half3(id, in), 2, o);
  vstore3(vloada_half3(id, in), 3, o);
  vstore4(vloada_half4(id, in), 3, o);
  vstore8(vload_half8(id, in), 2, o);
  vstore16(vload_half16(id, in), 2, o);
  global half* h = stored + id * 128;
  MODES(vstore_half4, floats[id], 4);
  MODES(vstorea_half3, floats[id].wzy, 4);
  // PoCL 3.1 also writes the fourth half, which vstorea_half3 has to leave alone.
  for (int i = 0; i < 5; ++i) vstore_half(0.0f, 0, h - 17 + 4 * i);
  MODES(vstorea_half2, floats[id].yz, 2);
  MODES(vstore_half3, floats[id].xyz, 3);
  MODES(vstore_half, floats[id].x, 1);
  MODES(vstore_half, doubles[id].x, 1);
  MODES(vstore_half2, doubles[id], 2);
  ushort own[2];
  vstore_half2(floats[id].xy, 0, (half*)own);
  o[1] = vload_half(id & 1, (half*)own);
}
