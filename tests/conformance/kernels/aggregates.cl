// Structs, unions, private arrays and constant tables.
// launch: 64 16
// elements: 24

typedef struct {
  char tag;
  float weight;
  short pair[2];
  double wide;
  float3 place;
  uchar last;
} Item;
typedef struct __attribute__((packed)) {
  uchar first;
  uint second;
  ushort third;
} Packed;
typedef struct {
  uchar r, g, b;
} Pixel;
typedef struct {
  char small;
  int large;
} Padded;
typedef struct {
  uint cells[100];
  Pixel corner;
} Large;
typedef union {
  uint whole;
  float real;
  uchar bytes[4];
  struct {
    ushort low, high;
  } halves;
} Word;
typedef union {
  ulong whole;
  uint2 pair;
  Padded padded;
} Long;

constant uint primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
constant float grid[2][3] = {{0.1f, -2}, {1e-40f, 4, 5}};
constant Padded records[3] = {{1, 2}, {-3, 4}};
constant uint* constant tables[2] = {primes + 1, &primes[4]};
constant char text[] = "conformance";
constant int4 corners[2] = {(int4)(1, 2, 3, 4), (int4)(-7)};
constant Word one = {.real = 1};
constant uint mostly_zero[64] = {1, 2};

Item heavier(Item item, float by) {
  item.weight += by;
  item.pair[item.tag & 1] = 5;
  return item;
}
void exchange(Pixel* a, Pixel* b) {
  const Pixel kept = *a;
  *a = *b;
  *b = kept;
}

kernel void structs(global const Item* in, global Item* out, global Packed* packed, global Pixel* pixels,
                    global Padded* padded, Item given, constant Item* fixed) {
  const size_t id = get_global_id(0);
  global Item* o = out + id * 24;
  const Item item = in[id];
  *o++ = item;
  *o++ = heavier(item, given.weight);
  *o++ = item.tag > 0 ? given : fixed[id];
  Item changed = given;
  changed.pair[id & 1] = id;
  *o++ = changed;
  *o++ = (Item){.weight = 2, .place = item.place.zyx};
  Item several[3] = {item, given};
  several[id % 3].wide *= 2;
  *o++ = several[item.last % 3];
  o++->place.y = item.weight;
  Item built;
  built.tag = 1, built.weight = 2, built.pair[0] = 3, built.pair[1] = 4, built.wide = 5, built.last = 6;
  built.place = item.place;
  *o++ = built;

  Packed p = packed[2 * id];
  p.second += p.first + p.third;
  packed[2 * id + 1] = p;
  packed[2 * id].second ^= 0x01020304;
  Pixel a = pixels[2 * id], b = {1, 2, id};
  exchange(&a, &b);
  pixels[2 * id] = a, pixels[2 * id + 1] = b;
  Padded gap;
  gap.small = id, gap.large = item.pair[0];
  padded[2 * id] = gap;
  // In memory, a copy moves the padding, which was never set, in one word with its neighbour.
  Padded gaps[2], moved[2];
  gaps[id & 1].small = 3, gaps[id & 1].large = id;
  moved[item.last & 1] = gaps[id & 1];
  padded[2 * id + 1] = moved[item.last & 1];
}

kernel void arrays(global const uint* in, global uint* out, global float* real) {
  const size_t id = get_global_id(0);
  const uint a = in[2 * id], b = in[2 * id + 1];
  global uint* o = out + id * 24;
  Word word = {a};
  word.bytes[b % 4] = 0x3f;
  *o++ = word.whole + word.halves.high;
  real[2 * id] = word.real * one.real;
  Word parts;
  parts.halves.low = a;
  *o++ = parts.bytes[1];
  parts.halves.high = b;
  *o++ = parts.whole;
  Word filled;
  for (int i = 0; i < (a & 1) + 1; ++i) filled.halves.low = a + i, filled.bytes[2] = b, filled.bytes[3] = i;
  *o++ = filled.whole;
  union {
    ulong whole;
    Pixel pixels[2];
  } cut = {(ulong)a << 29 ^ b};
  exchange(&cut.pixels[0], &cut.pixels[1]);
  *o++ = cut.whole >> 13;
  Long both;
  both.pair.x = a;
  *o++ = both.padded.small;
  both.padded.large = b;
  *o++ = both.whole >> 20;
  Long holed, copy;
  holed.padded.small = a, holed.padded.large = b;
  copy = holed;
  *o++ = copy.padded.small + copy.pair.y;

  uint sorted[6];
  for (int i = 0; i < 6; ++i) {
    int j = i;
    for (const uint value = in[id + i]; sorted[j] = value, j > 0 && sorted[j - 1] > value; --j)
      sorted[j] = sorted[j - 1];
  }
  *o++ = sorted[b % 6];
  short square[3][4] = {{1, 2}, {3}, {4, 5, 6, 7}};
  square[a % 3][b % 4] += 100;
  *o++ = square[b % 3][a % 4];
  Large large = {0};
  large.cells[a % 100] = b;
  large.corner.g = 9;
  const Large other = large;
  *o++ = other.cells[a % 100] + other.cells[b % 100] + other.corner.g;
  uint sparse[40] = {1, 2, [30] = 3};
  *o++ = sparse[a % 40];
  *o++ = primes[a % 8] + records[b % 3].small + records[a % 3].large + tables[a & 1][b % 4];
  *o++ = text[a % 12] + "literal"[b % 7] + corners[a & 1].z + mostly_zero[b % 64];
  real[2 * id + 1] = grid[a & 1][b % 3];
}
