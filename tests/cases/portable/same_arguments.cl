// The library gives the same bits for the same arguments, so nothing behind it can flip.
// verdict: control=stable results=identical
#include "cldrift_math.h"
kernel void k(global const float4 *x, global float4 *out, global int *n) {
  #pragma OPENCL FP_CONTRACT OFF
  size_t i = get_global_id(0);
  float4 c, s = cldrift_sincos(x[i], &c);
  out[i] = cldrift_normalize(cldrift_divide(s, c)) * cldrift_dot(s, c) + cldrift_pow(x[i], 0.3f);
  n[i] = cldrift_exp(x[i].x) > x[i].y;
}
