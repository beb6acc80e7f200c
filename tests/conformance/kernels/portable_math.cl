// The checker's own build of cldrift_math.h gives the bits that a device does. F is the float type.
// launch: 1024 16
// elements: 66
// variant: -DF=float -DF4=float4
// variant: -DF=double -DF4=double4
#include "cldrift_math.h"

kernel void portable(global const F4* in, global const short* whole, global F* out) {
  const size_t id = get_global_id(0);
  const F4 u = in[2 * id], v = in[2 * id + 1];
  const F x = u.x, y = v.x;
  global F* o = out + id * 66;
  F cosine;
  *o++ = cldrift_sqrt(x);
  *o++ = cldrift_rsqrt(x);
  *o++ = cldrift_cbrt(x);
  *o++ = cldrift_exp(x);
  *o++ = cldrift_exp2(x);
  *o++ = cldrift_exp10(x);
  *o++ = cldrift_expm1(x);
  *o++ = cldrift_log(x);
  *o++ = cldrift_log2(x);
  *o++ = cldrift_log10(x);
  *o++ = cldrift_log1p(x);
  *o++ = cldrift_sin(x);
  *o++ = cldrift_cos(x);
  *o++ = cldrift_tan(x);
  *o++ = cldrift_asin(x);
  *o++ = cldrift_acos(x);
  *o++ = cldrift_atan(x);
  *o++ = cldrift_sinh(x);
  *o++ = cldrift_cosh(x);
  *o++ = cldrift_tanh(x);
  *o++ = cldrift_sinpi(x);
  *o++ = cldrift_cospi(x);
  *o++ = cldrift_tanpi(x);
  *o++ = cldrift_asinpi(x);
  *o++ = cldrift_acospi(x);
  *o++ = cldrift_atanpi(x);
  *o++ = cldrift_asinh(x);
  *o++ = cldrift_acosh(x);
  *o++ = cldrift_atanh(x);
  *o++ = cldrift_atan2pi(x, y);
  *o++ = cldrift_erf(x);
  *o++ = cldrift_erfc(x);
  *o++ = cldrift_divide(x, y);
  *o++ = cldrift_hypot(x, y);
  *o++ = cldrift_pow(x, y);
  *o++ = cldrift_powr(x, y);
  *o++ = cldrift_atan2(x, y);
  *o++ = 1 / cldrift_fmin(x, y);
  *o++ = 1 / cldrift_clamp(x, y, u.y);
  *o++ = cldrift_pown(x, whole[id] % 40);
  *o++ = cldrift_sincos(y, &cosine);
  *o++ = cosine;
  *o++ = cldrift_mix(x, y, u.y);
  *o++ = cldrift_smoothstep(x, y, u.y);
  *o++ = cldrift_dot(x, y);
  *o++ = cldrift_dot(u.xy, v.xy);
  *o++ = cldrift_dot(u.xyz, v.xyz);
  *o++ = cldrift_dot(u, v);
  *o++ = cldrift_distance(x, y);
  *o++ = cldrift_distance(u.xyz, v.xyz);
  *o++ = cldrift_length(x);
  *o++ = cldrift_length(u);
  *o++ = cldrift_normalize(x);
  vstore3(cldrift_normalize(u.xyz), 0, o);
  vstore4(cldrift_cross(u, v), 0, o + 3);
  vstore2(cldrift_mix(u.xy, v.xy, u.z), 0, o + 7);
  vstore2(cldrift_divide(u.xy, v.z), 0, o + 9);
}
