// Inverse hyperbolic functions. Each is log(1 + u), for a u that is found as a pair without cancellation.

// a + b + low as a pair, for a and b that are not negative and a small low.
real2 cldrift_pair_total(real a, real b, real low) {
  real2 sum = cldrift_pair_sum(fmax(a, b), fmin(a, b));
  return cldrift_pair_sum(sum.s0, sum.s1 + low);
}

// log(1 + u), for a moderate pair that is not negative.
real cldrift_log1p_of_pair(real2 u) {
  real2 sum = cldrift_pair_total(1.0, u.s0, u.s1);
  real2 split = cldrift_log_split(sum.s0);
  real2 rest = cldrift_pair_log1p(split.s1 == 0.0 ? u.s0 : split.s0);
  rest.s1 = fma(split.s1 == 0.0 ? u.s1 : sum.s1, cldrift_inverse(sum.s0), rest.s1);
  return cldrift_log_join(split.s1, (real2)($ln2_short, $ln2_short_low), rest);
}

// log(2 a), which both asinh and acosh come to for a large a.
real cldrift_log_of_twice(real a) {
  if (a == $infinity) return $infinity;
  real2 split = cldrift_log_split(a);
  return cldrift_log_join(split.s1 + 1.0, (real2)($ln2_short, $ln2_short_low), cldrift_pair_log1p(split.s0));
}

// u is a + a^2 / (1 + sqrt(1 + a^2)).
real cldrift_asinh(real x) {
  real a = fabs(x);
  if (!(a >= $(0x1p-13 | 0x1p-28))) return cldrift_itself(x);
  if (a > $(0x1p13 | 0x1p28)) return copysign(cldrift_log_of_twice(a), x);
  real2 square = cldrift_pair_product(a, a);
  real2 root = cldrift_pair_sqrt(cldrift_pair_total(1.0, square.s0, square.s1));
  real2 q = cldrift_pair_quotient(square, cldrift_pair_total(1.0, root.s0, root.s1));
  return copysign(cldrift_log1p_of_pair(cldrift_pair_total(a, q.s0, q.s1)), x);
}

// u is x - 1 + sqrt(x^2 - 1). The first x is put together from its bits, so that no caller's product fuses with the 1.
real cldrift_acosh(real x) {
  if (!(x > 1.0)) return x == 1.0 ? 0.0 : $nan;
  if (x > $(0x1p13 | 0x1p28)) return cldrift_log_of_twice(x);
  real2 square = cldrift_pair_product(x, x);
  real2 less = cldrift_pair_sum(square.s0, -1.0);
  real2 root = cldrift_pair_sqrt(cldrift_pair_sum(less.s0, less.s1 + square.s1));
  real excess = fma(cldrift_significand(x), cldrift_real_two_to(cldrift_exponent(x)), -1.0);
  return cldrift_log1p_of_pair(cldrift_pair_total(root.s0, excess, root.s1));
}

// Twice the result has the u 2 a / (1 - a).
real cldrift_atanh(real x) {
  real a = fabs(x);
  if (!(a >= $(0x1p-13 | 0x1p-28))) return cldrift_itself(x);
  if (a >= 1.0) return a == 1.0 ? copysign($infinity, x) : $nan;
  real2 q = cldrift_pair_quotient((real2)(cldrift_product(2.0, a), -0.0), cldrift_pair_sum(1.0, -a));
  return copysign(0.5 * cldrift_log1p_of_pair(cldrift_pair_sum(q.s0, q.s1)), x);
}
