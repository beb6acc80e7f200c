// Every convert_* function, in every rounding mode.
// launch: 512 16
// elements: 96

#define MODES(f, x) *o++ = f(x), *o++ = f##_rte(x), *o++ = f##_rtz(x), *o++ = f##_rtp(x), *o++ = f##_rtn(x)
#define TO_INTEGERS(each, x)                                                                          \
  each(char, x), each(uchar, x), each(short, x), each(ushort, x), each(int, x), each(uint, x), \
      each(long, x), each(ulong, x)
#define SATURATED(T, x) MODES(convert_##T##_sat, x)
// Without _sat, a float has to be in range.
#define IN_RANGE(T, x) MODES(convert_##T, ((T)-1 < 0 ? x : fabs(x))), *o++ = (T)((T)-1 < 0 ? x : fabs(x))
#define BOTH(T, x) *o++ = convert_##T(x), *o++ = convert_##T##_sat(x), *o++ = convert_##T##_sat_rtp(x)

kernel void to_integers(global const float* floats, global const double* doubles, global const long* longs,
                        global long* from_float, global long* from_double, global long* from_signed,
                        global long* from_unsigned) {
  const size_t id = get_global_id(0);
  const float x = floats[id], small_x = fabs(x) < 127 ? x : 0.5f;
  const double y = doubles[id], small_y = fabs(y) < 127 ? y : -1.5;
  const long n = longs[id];
  global long* o = from_float + id * 96;
  TO_INTEGERS(SATURATED, x);
  TO_INTEGERS(IN_RANGE, small_x);
  o = from_double + id * 96;
  TO_INTEGERS(SATURATED, y);
  TO_INTEGERS(IN_RANGE, small_y);
  o = from_signed + id * 96;
  TO_INTEGERS(BOTH, (char)n);
  TO_INTEGERS(BOTH, (short)n);
  TO_INTEGERS(BOTH, (int)n);
  TO_INTEGERS(BOTH, n);
  o = from_unsigned + id * 96;
  TO_INTEGERS(BOTH, (uchar)n);
  TO_INTEGERS(BOTH, (ushort)n);
  TO_INTEGERS(BOTH, (uint)n);
  TO_INTEGERS(BOTH, (ulong)n);
}

kernel void to_floats(global const float4* floats, global const double* doubles, global const long* longs,
                      global float* narrow, global double* wide, global int4* lanes) {
  const size_t id = get_global_id(0);
  const long n = longs[id];
  {
    global float* o = narrow + id * 96;
    MODES(convert_float, (char)n);
    MODES(convert_float, (ushort)n);
    MODES(convert_float, (int)n);
    MODES(convert_float, (uint)n);
    MODES(convert_float, n);
    MODES(convert_float, (ulong)n);
    MODES(convert_float, doubles[id]);
    MODES(convert_float, floats[id].x);
    *o++ = n, *o++ = (ulong)n, *o++ = (uint)n, *o++ = (uchar)n, *o++ = doubles[id], *o++ = n > 0;
  }
  {
    global double* o = wide + id * 96;
    MODES(convert_double, (int)n);
    MODES(convert_double, n);
    MODES(convert_double, (ulong)n);
    MODES(convert_double, floats[id].x);
    *o++ = n, *o++ = (ulong)n, *o++ = floats[id].y * 0.1;
  }
  global int4* o = lanes + id * 96;
  MODES(convert_int4_sat, floats[id]);
  *o++ = convert_int4(convert_uchar4_sat_rte(floats[id] * 255));
  *o++ = as_int4(convert_float4(convert_short4_sat(lanes[id * 96 + 95])));
}
