// Powers, as exp(y * log(x)). The special values are those of OpenCL C, "Edge Case Behavior", and of C99, F.9.4.4.

// log(x) with a dozen more bits than the type, for a positive x. log(1 + f) is 2 * atanh(s) with s = f / (2 + f),
// and the first two terms of that series are kept as pairs.
real2 cldrift_pair_log(real x) {
  real2 split = cldrift_log_split(x);
  real2 s = cldrift_pair_quotient((real2)(split.s0, -0.0), cldrift_pair_sum(2.0, split.s0));
  real2 z = cldrift_pair_product(s.s0, s.s0);
  real2 cube = cldrift_pair_product(z.s0, s.s0);
  real2 term = cldrift_pair_product(cube.s0, $third);
  real low = fma(fma(z.s1, s.s0, cube.s1), $third, fma(cube.s0, $third_low, term.s1));
  low += fma(s.s1, fma(z.s0, z.s0, z.s0), s.s1);
  real2 head = cldrift_pair_sum(s.s0, term.s0);
  low = fma(cube.s0 * z.s0, cldrift_atanh_polynomial(z.s0), low + head.s1);
  real2 sum = cldrift_pair_sum(cldrift_product(split.s1, $ln2_short), 2.0 * head.s0);
  return cldrift_pair_sum(sum.s0, fma(2.0, low, fma(split.s1, $ln2_short_low, sum.s1)));
}

// |x|^y for a pair y. It is NaN where y * log|x| is: for 0^0, Inf^0 and 1^Inf.
real cldrift_power(real x, real2 y) {
  real a = fabs(x);
  if (!cldrift_is_positive(a)) {
    real limit = cldrift_log_edge(a) * cldrift_flush(y.s0);
    return limit > 0.0 ? $infinity : limit < 0.0 ? 0.0 : $nan;
  }
  real2 logarithm = cldrift_pair_log(a);
  real2 power = cldrift_pair_product(logarithm.s0, y.s0);
  return cldrift_exp_of_pair((real2)(power.s0, fma(logarithm.s0, y.s1, fma(logarithm.s1, y.s0, power.s1))));
}

real cldrift_pow(real x, real y) {
  real size = cldrift_power(x, (real2)(y, 0.0));
  if (x >= $least_normal && size == size) return size;
  x = cldrift_flush(x);
  y = cldrift_flush(y);
  if (y == 0.0 || x == 1.0 || (x == -1.0 && fabs(y) == $infinity)) return 1.0;
  if (size != size) return $nan;
  if (rint(y) != y) return cldrift_is_positive(-x) ? $nan : size;
  return 2.0 * rint(0.5 * y) != y ? copysign(size, x) : size;
}

real cldrift_powr(real x, real y) {
  return cldrift_flush(x) < 0.0 ? $nan : cldrift_power(x, (real2)(y, 0.0));
}

real cldrift_pown(real x, int n) {
  if (n == 0) return 1.0;
  real size = cldrift_power(x, $(cldrift_pair_sum((real)(n & ~255), (real)(n & 255)) | (real2)((real)n, 0.0)));
  return (n & 1) != 0 && x == x ? copysign(size, x) : size;
}
