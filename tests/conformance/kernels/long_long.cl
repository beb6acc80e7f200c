// Arithmetic that a literal widens to 128 bits.
// launch: 256 16
// elements: 24

kernel void long_long(global const ulong* in, global ulong* out)
{
    const size_t id = get_global_id(0);
    const ulong a = in[2 * id], b = in[2 * id + 1];
    const long s = a;
    const uint count = b & 127;
    out += 24 * id;
    *out++ = a * 0x9e3779b97f4a7c15ULL >> 32;
    *out++ = (a + 0ULL + b) >> 1;
    *out++ = (a + 0ULL - b) >> 64;
    *out++ = (s * 3LL - 7) >> 70;
    *out++ = (a * 1ULL * b * b) >> 60;
    *out++ = (a * 5ULL << count) >> 64;
    *out++ = a * 5ULL << count;
    *out++ = a * 1ULL * b >> count;
    *out++ = s * 1000LL >> count;
    *out++ = a % 7ULL;
    *out++ = s / -7LL;
    *out++ = a * 1000ULL / 12345;
    *out++ = a * 1ULL * b % 4000000007u;
    *out++ = s * 1000LL / 77;
    *out++ = s * 1000LL % 77;
    *out++ = a * 3ULL < b * 2ULL;
    *out++ = s * 3LL >= -5;
    *out++ = s < 100LL;
    *out++ = s < 100ULL;
    *out++ = (a > b ? a * 4ULL : b + 1ULL) >> 3;
    *out++ = as_uint((float)((uint)a * 2ULL));
    *out++ = as_uint((float)((int)a * 2LL));
}
