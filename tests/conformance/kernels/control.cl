// Loops, switch, goto, calls, and the operators of C.
// launch: 128 16
// elements: 32

enum Colour { red = -1, green = 4, blue };

inline uint gcd(uint a, uint b) {
  while (b != 0) {
    const uint rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}
static uint first_set(uint bits) {
  for (uint i = 0; i < 32; ++i)
    if (bits >> i & 1) return i;
  return 99;
}
uint bump(uint* counter) { return ++*counter; }
__attribute__((overloadable)) uint twice(uint x) { return 2 * x; }
__attribute__((overloadable)) uint twice(float x) { return x > 0; }

kernel void callee(global uint* out, uint value) { out[get_global_id(0) * 32 + 31] = value; }

kernel void control(global const uint* in, global const float* real, global uint* out, char small, ulong large) {
  const size_t id = get_global_id(0);
  const uint a = in[2 * id], b = in[2 * id + 1];
  const float x = real[2 * id], y = real[2 * id + 1];
  global uint* o = out + id * 32;

  uint sum = 0;
  for (uint i = 0; i < a % 7; ++i) {
    if (i == b % 5) continue;
    for (uint j = i;; j += 2) {
      if (j > 8) break;
      sum = sum * 31 + j;
    }
  }
  *o++ = sum;

  uint p = a, q = b, r = 1, turns = a % 6;
  do {
    const uint t = p;
    p = q, q = r, r = t;
  } while (turns-- != 0);
  *o++ = p - 3 * q + 5 * r;

  switch ((char)(a % 9 - 3)) {
    case red: sum = 10;
    case 0: sum += 20; break;
    default: sum = 7;
    case green:
    case blue: sum ^= b; break;
    case -3: {
      switch (large + b & 3) {
        case 1: sum = 1; break;
        case 0x100000002: sum = 2;
      }
    }
  }
  *o++ = sum;

  // A loop with two entries.
  uint n = b % 8;
  if (a & 1) goto middle;
top:
  sum += 3;
middle:
  sum *= 5;
  if (n-- > 0) goto top;
  *o++ = sum;

  uint calls = 0;
  *o++ = (a & 1 && bump(&calls)) || (b & 1 && bump(&calls) > 1) ? calls + 10 : calls;
  *o++ = gcd(a, b) + first_set(a) + twice(b) + twice(x);
  *o++ = a ?: b;
  *o++ = (a << b) ^ (a >> b) ^ ((int)a >> b);
  *o++ = (uint)((large << b) >> 17) + (uint)((long)large >> b);
  *o++ = (int)a / (int)(b % 100 + 2) + (uint)((int)a % -(int)(b % 100 + 2));
  *o++ = (char)a * small + (ushort)b / 3 + (uchar)a + !a + ~b + -a;
  *o++ = ((int)a < (int)b) + 2 * (a < b) + 4 * ((char)a >= (uchar)b) + 8 * (small <= a);
  *o++ = (x < y) + 2 * (x <= y) + 4 * (x == y) + 8 * (x != y) + 16 * !(x > y) + 32 * !x + 64 * (x && y);
  bool flags[3] = {a & 4, x, b > a};
  *o++ = flags[a % 3] + flags[b % 3];
  uchar byte = a;
  byte += 200, byte <<= 1, byte /= 3, byte--;
  *o++ = byte;
  volatile uint kept = a;
  kept += b;
  *o++ = kept + sizeof(float3) + vec_step(int3) + sizeof(size_t);
  *o++ = __builtin_expect(a > b, 0) + __builtin_popcount(a);
  *o++ = __builtin_clz(a | 1) + 64 * __builtin_ctz(b | 0x10000);
  *o++ = __builtin_isnan(x) + 2 * __builtin_isinf(x) + 4 * __builtin_isfinite(x) + 8 * __builtin_isnormal(x);
  if (id == 1000) printf("%u %f %v2f %s\n", a, x, (float2)(x, y), "text");
  *o++ = id == 0 ? printf("") : 0;
  callee(out, a);
  if (a & 2) return;
  *o++ = 77;
}
