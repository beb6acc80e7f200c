// Vectors: swizzles, lane stores, vectors of three, vector conditions and casts.
// launch: 64 16
// elements: 40

float3 turn(float3 v) { return v.yzx; }

kernel void vectors(global const float4* in, global const int4* whole, global const float3* three,
                    global float4* out, global int4* ints, global float3* out3, float3 given, short8 shorts) {
  const size_t id = get_global_id(0);
  const float4 a = in[2 * id], b = in[2 * id + 1];
  const int4 m = whole[2 * id], n = whole[2 * id + 1];
  const float3 t = three[id];
  global float4* o = out + id * 40;
  global int4* w = ints + id * 40;
  global float3* u = out3 + id * 40;

  *o++ = a.wzyx * b.xxyy + 2;
  *o++ = (float4)(a.lo, b.hi) - (float4)(a.even, b.odd) / a.y;
  *o++ = (float4)(t, 1) + (float4)(-1, turn(t));
  const float16 wide = (float16)(a, b, -a, b.s3210);
  *o++ = wide.s05aF + wide.hi.odd + wide.even.lo;
  *o++ = a < b ? a : b;
  *o++ = m ? a : 1.5f;
  *o++ = (a > 0 && b > 0) || !m ? -a : b * b;
  *o++ = m.x > 0 ? a : b;
  float4 v = a;
  v.zx = b.xy;
  v.w += v.x;
  v.lo *= v.hi;
  v.odd.y = 3;
  *o++ = v;
  v[n.x & 3] = b[n.y & 3];
  *o++ = v;
  o++->y = a.x;
  o++->wx = a.xy;
  o->xy = o->yx, ++o;
  o->xyz += t, ++o;
  (*o++)[n.z & 3] = 5;
  o->x = o->y, o->y = o->z, ++o;
  *o = o->wzyx, ++o;
  *o = (float4)(o->x, 1, o->zw), ++o;

  *u++ = t * given + turn(given);
  *u++ = t > given ? t : a.xyz;
  u++->z = t.x;
  u++->xy = t.lo;
  *u++ = as_float3(a);
  float3 row[2] = {t, given};
  row[m.x & 1].y = 9;
  *u++ = row[m.y & 1];

  *w++ = (a < b) + 2 * (a == b) + 4 * (a != b) + 8 * (a >= b) + 16 * !a;
  *w++ = (m < n) + 2 * (as_uint4(m) < as_uint4(n)) + 4 * (m && n) + 8 * (m || n) + 16 * !m;
  *w++ = (m << n) ^ (m >> n) ^ as_int4(as_uint4(m) >> 35) ^ ~n;
  *w++ = m / ((n & 255) + 2) ^ m % ((n & 15) + 2);
  *w++ = as_int4(as_char16(m).sfedcba9876543210);
  *w++ = as_int4(as_ulong2(m) + as_ulong2(n).yx);
  *w++ = as_int4(as_short8(m) > shorts ? shorts : as_short8(n) << (short)19);
  *w++ = as_int4(as_uchar16(m) * as_uchar16(n) >> as_uchar16(n));
  *w++ = (int4)(as_int(as_uchar4(m.x).wzyx), as_int2(as_long(m.zw) >> 8), as_int(as_short2(n.x).yx));
  *w++ = (int4)(as_int3(as_float3(m.xyz)), 0);
  *w++ = (int4)(true) + (int4)(m.x > 0);
  int4 count = m & 0xff;
  count++, --count.y;
  *w++ = count;
  // The fourth lane of a vector of three is undefined, and must not spoil the others.
  const uchar3 bytes = as_uchar4(n.w).xyz;
  uchar3 pixel;
  pixel.x = bytes.z, pixel.yz = bytes.xy;
  *w++ = (int4)(convert_int3(pixel), as_uchar4(pixel).y);
  *w++ = (int4)(as_int(pixel) & 0xffffff);
}
