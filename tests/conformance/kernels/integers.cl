// The integer built-ins, select and the shuffles, for the type S, its unsigned form U, and N lanes.
// launch: 256 16
// elements: 32
// variant: -cl-std=CL3.0 -DS=char -DU=uchar -DN=8 -DWIDE=short
// variant: -cl-std=CL3.0 -DS=short -DU=ushort -DN=3 -DWIDE=int
// variant: -cl-std=CL3.0 -DS=int -DU=uint -DN=4 -DWIDE=long
// variant: -cl-std=CL3.0 -DS=long -DU=ulong -DN=2

#define JOIN2(a, b) a##b
#define JOIN(a, b) JOIN2(a, b)
#define AS(T) JOIN(as_, T)

#define BUILTINS(T, E)                                 \
  {                                                    \
    const T x = AS(T)(a), y = AS(T)(b), z = AS(T)(c);  \
    const E e = (E)in_scalars[id];                     \
    PUT(abs(x)), PUT(abs_diff(x, y));                  \
    PUT(add_sat(x, y)), PUT(sub_sat(x, y));            \
    PUT(hadd(x, y)), PUT(rhadd(x, y));                 \
    PUT(min(x, y)), PUT(max(x, e));                    \
    PUT(clamp(x, min(y, z), max(y, z)));               \
    PUT(clz(x)), PUT(ctz(x)), PUT(popcount(x));        \
    PUT(mul_hi(x, y)), PUT(mad_hi(x, y, z));           \
    PUT(mad_sat(x, y, z)), PUT(rotate(x, y));          \
    PUT(bitselect(x, y, z)), PUT(select(x, y, z));     \
  }

kernel void scalars(global const S* in_scalars, global S* signed_out, global S* unsigned_out) {
  const size_t id = get_global_id(0);
  const S a = in_scalars[3 * id], b = in_scalars[3 * id + 1], c = in_scalars[3 * id + 2];
#define PUT(value) *o++ = (value)
  global S* o = unsigned_out + id * 32;
  BUILTINS(U, U)
  o = signed_out + id * 32;
  BUILTINS(S, S)
  PUT(any(a) + 2 * all(b));
#ifdef WIDE
  PUT(upsample(a, (U)b) >> 4), PUT(upsample((U)a, (U)b) >> 5);
#endif
  PUT(mul24((int)a >> 20 & 0xfff, (int)(char)b)), PUT(mad24((uint)a & 0xffffff, (uint)b & 0xffffff, (uint)c));
#undef PUT
}

#define SN JOIN(S, N)
#define UN JOIN(U, N)
kernel void vectors(global const S* in_scalars, global const SN* in, global SN* signed_out,
                    global SN* unsigned_out, global JOIN(S, 4) * shuffled) {
  const size_t id = get_global_id(0);
  const SN a = in[3 * id], b = in[3 * id + 1], c = in[3 * id + 2];
#define PUT(value) *o++ = AS(SN)(value)
  global SN* o = unsigned_out + id * 32;
  BUILTINS(UN, U)
  o = signed_out + id * 32;
  BUILTINS(SN, S)
  PUT((SN)((S)(any(a) + 2 * all(b))));
#ifdef WIDE
  PUT(JOIN(convert_, SN)(upsample(a, AS(UN)(b)) >> 4));
#endif
  const JOIN(U, 4) mask = AS(JOIN(U, 4))(vload4(id, in_scalars));
  shuffled[3 * id] = shuffle(vload16(id, in_scalars), mask);
  shuffled[3 * id + 1] = shuffle(a.xy, mask);
  shuffled[3 * id + 2] = shuffle2(vload8(id, in_scalars), vload8(id + 1, in_scalars), mask);
}
