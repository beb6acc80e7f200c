// The library carries the drift of its argument on.
// flags: --range 'x=[0,1]' --tolerance abs:3e-5
// verdict: results=differ
#include "cldrift_math.h"
kernel void k(global const float *x, global float *out) {
  size_t i = get_global_id(0);
  float t = x[i] * x[i] + 0.1f;
  float3 v = (float3)(t, 1, 2);
  out[i] = cldrift_exp(10 * t) + cldrift_dot(v, v) + cldrift_mix(t, 2.0f, 0.3f) + cldrift_cross(v, v.zxy).x; // expect: result-drift
}
