// Idioms for which Clang's code, or what SROA makes of it, is far from the source.
// launch: 64 16
// elements: 24

typedef struct {
  uchar r, g, b;
} Pixel;
typedef struct {
  ushort a, b, c;
} Triple;
typedef struct {
  float x, y, z;
} Point;
typedef struct {
  Point corners[2];
  bool seen;
  enum { low, high = 1000 } level;
} Box;
typedef struct {
} Empty;

#define SWAP(a, b) (t = a, a = b, b = t)
#define KEEP_AND_RESTORE(p, q) (t = *(p), *(q) = 0, *(p) = t)

Triple reversed(Triple t) { return (Triple){t.c, t.b, t.a}; }
Box grown(Box box, Empty none) {
  box.corners[box.seen].y += box.level;
  return box;
}

kernel void punning(global const uint4* in, global uint* out, global Triple* triples, global Pixel* pixels) {
  const size_t id = get_global_id(0);
  const uint4 v = in[id];
  global uint* o = out + id * 24;
  ulong word = as_ulong(v.xy);
  *(Triple*)&word = reversed(triples[2 * id]);
  *o++ = word >> 24;
  triples[2 * id + 1] = *(Triple*)((ushort*)&word + 1);
  uint packed = v.z;
  *(Pixel*)&packed = pixels[2 * id];
  pixels[2 * id + 1] = *(Pixel*)((uchar*)&packed + 1);
  *o++ = packed;
  union {
    uint4 lanes;
    Point point;
    ulong halves[2];
    uchar16 bytes;
    double real;
  } any = {v};
  any.bytes.s3 = 0x3f;
  const Point point = any.point;
  any.halves[1] >>= 8;
  *o++ = as_uint(point.x) ^ as_uint(point.z) ^ any.lanes.w;
  any.point = point;
  *o++ = any.lanes.z + as_uint2(any.real).y;
  float4 floats = as_float4(v & 0x3fffffff);
  ((float*)&floats)[v.x & 3] = 2;
  *(float2*)&floats += 1;
  *o++ = as_uint(floats.x + floats.y + floats.w);
  uchar4 built;
  built.x = v.x, built.y = v.y, built.z = v.z, built.w = v.w;
  *o++ = as_uint(built);
  uint gathered;
  for (int i = 0; i < 4; ++i) ((uchar*)&gathered)[i] = v.x >> i;
  *o++ = gathered;
  uint parts;
  ((ushort*)&parts)[0] = v.x, ((ushort*)&parts)[1] = v.y;
  *o++ = parts;
  float3 three;
  three.xy = floats.xy, three.z = 1;
  *o++ = as_uint2(((ulong*)&three)[0]).y + as_uint4(three).z;
}

kernel void copies(global const uint* in, global uint* out, global Box* boxes, global uint2* pairs) {
  const size_t id = get_global_id(0);
  const uint a = in[id];
  global uint* o = out + id * 24;
  uint t;
  SWAP(o[0], o[a & 1]);
  KEEP_AND_RESTORE(o + 2, o + 2 + (a & 1));
  uint own[2] = {a, 5};
  KEEP_AND_RESTORE(own + (a & 1), own);
  o[4] = own[0] + own[1];
  SWAP(pairs[id].x, pairs[id].y);
  Box box = {{{1, 2, 3}}, a & 2, a & 4 ? high : low};
  Empty none;
  boxes[2 * id] = box = grown(box, none);
  boxes[2 * id + 1].corners[a & 1] = boxes[2 * id].corners[1];
  boxes[2 * id] = boxes[2 * id];
  for (int i = 0; i < 3; ++i) {
    uint fresh[3] = {0};
    fresh[i] += a;
    o[5 + i] = fresh[0] + 2 * fresh[1] + 3 * fresh[2];
  }
  o[8] = ((uint[]){4, 5, a})[a % 3];
  const uint4 condition = (uint4)(a, ~a, 0, 1);
  o[9] = (condition ? (uint4)(1) : (uint4)(2))[a & 3] + (a & 1 ? (uint2)(3, 4) : 7).y;
  float x = a % 5;
  int n = 3;
  n *= x, n += 0.75f, x -= n, x++;
  o[10] = n + (int)x + (bool)x;
}
