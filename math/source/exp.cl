// Exponentials and hyperbolic functions. Each writes its argument as k * log(2) + r with |r| <= log(2) / 2.
// Adding $shifter rounds a small number to an integer k, and leaves k in the last bits of the sum, `shifted`.

// m * 2^k, for a moderate m. If k is huge or NaN, m is not used.
real cldrift_exp_scale(real m, real shifted) {
  real k = shifted - $shifter;
  if (fabs(k) < $(116.0 | 1012.0)) return as_real(as_word(m) + (as_word(shifted) << $fraction_bits));
  if (fabs(k) < 4096.0) return cldrift_scale(m, (int)k);
  return k > 0.0 ? $infinity : k < 0.0 ? 0.0 : $nan;
}

real cldrift_exp(real x) {
  real shifted = fma(x, $log2_e, $shifter);
  real k = shifted - $shifter;
  real r = fma(k, -$ln2_low, fma(k, -$ln2, x));
  return cldrift_exp_scale(fma(r, fma(r, cldrift_exp_polynomial(r), 1.0), 1.0), shifted);
}

real cldrift_exp2(real x) {
  x = cldrift_rounded(x);
  real shifted = x + $shifter;
  real r = x - (shifted - $shifter);
  return cldrift_exp_scale(fma(r, cldrift_exp2_polynomial(r), 1.0), shifted);
}

// x - k * log(2). The first lane's difference is exact.
real2 cldrift_exp_reduce(real2 x, real shifted) {
  real k = shifted - $shifter;
  return cldrift_pair_sum(fma(k, -$ln2, x.s0), fma(k, -$ln2_low, x.s1));
}

// exp(r) - 1, for a reduced r.
real2 cldrift_pair_expm1(real2 r) {
  real half_r = 0.5 * r.s0;
  real head = fma(half_r, r.s0, r.s0);
  real lost = fma(half_r, r.s0, r.s0 - head) + fma(r.s1, head, r.s1);
  return (real2)(head, fma(r.s0 * r.s0 * r.s0, cldrift_expm1_polynomial(r.s0), lost));
}

// exp(x), rounded, for a pair.
real cldrift_exp_of_pair(real2 x) {
  real shifted = fma(x.s0, $log2_e, $shifter);
  real2 p = cldrift_pair_expm1(cldrift_exp_reduce(x, shifted));
  real2 m = cldrift_pair_sum(1.0, p.s0);
  return cldrift_exp_scale(m.s0 + (m.s1 + p.s1), shifted);
}

real cldrift_exp10(real x) {
  real2 power = cldrift_pair_product(x, $ln10);
  return cldrift_exp_of_pair((real2)(power.s0, fma(x, $ln10_low, power.s1)));
}

// 1 + w + p, where p is from cldrift_pair_expm1 and w is zero or a power of two of either sign.
real2 cldrift_exp_plus(real2 p, real w) {
  real2 base = cldrift_pair_sum(1.0, w);
  real2 sum = cldrift_pair_sum(base.s0, p.s0);
  return cldrift_pair_sum(sum.s0, (sum.s1 + base.s1) + p.s1);
}

// 2^-k, for k >= -100. Past 100 it is too small to matter.
real cldrift_exp_inverse_scale(real shifted) {
  return as_real(as_word(1.0) - (as_word(fmin(shifted, $shifter + 100.0)) << $fraction_bits));
}

real cldrift_expm1(real x) {
  if (!(fabs(x) >= $negligible)) return cldrift_itself(x);
  if (x < $(-17.5 | -37.5)) return -1.0;
  real shifted = fma(x, $log2_e, $shifter);
  real2 p = cldrift_pair_expm1(cldrift_exp_reduce((real2)(x, -0.0), shifted));
  return cldrift_exp_scale(cldrift_exp_plus(p, -cldrift_exp_inverse_scale(shifted)).s0, shifted);
}

// (exp(a) + sign * exp(-a)) / 2 for a >= 0. It is 2^(k - 1) * (u * cosh(r) + v * sinh(r)), with u and v 1 +- 4^-k.
real cldrift_hyperbolic(real a, real sign) {
  real shifted = fma(a, $log2_e, $shifter);
  real2 r = cldrift_exp_reduce((real2)(a, -0.0), shifted);
  real w = cldrift_exp_inverse_scale(fmin(shifted, $shifter + 40.0));
  real2 u = cldrift_pair_sum(1.0, cldrift_product(sign * w, w));
  real v = fma(-sign * w, w, 1.0);
  real head = fma(v, r.s0, u.s0);
  real lost = fma(v, r.s0, u.s0 - head) + fma(-u.s1, r.s0, u.s1);
  real z = r.s0 * r.s0;
  real odd = fma(r.s0 * z, cldrift_sinh_polynomial(z), r.s1);
  real even = z * cldrift_cosh_polynomial(z);
  return cldrift_exp_scale(head + fma(u.s0, even, fma(v, odd, lost)), shifted - 1.0);
}

real cldrift_sinh(real x) {
  if (!(fabs(x) >= $negligible)) return cldrift_itself(x);
  return copysign(cldrift_hyperbolic(fabs(x), -1.0), x);
}

real cldrift_cosh(real x) {
  return cldrift_hyperbolic(fabs(x), 1.0);
}

// (exp(2 a) - 1) / (exp(2 a) + 1), which rounds to 1 before a reaches 20.
real cldrift_tanh(real x) {
  if (!(fabs(x) >= $negligible)) return cldrift_itself(x);
  real twice = 2.0 * fmin(fabs(x), 20.0);
  real shifted = fma(twice, $log2_e, $shifter);
  real2 p = cldrift_pair_expm1(cldrift_exp_reduce((real2)(twice, -0.0), shifted));
  real w = cldrift_exp_inverse_scale(shifted);
  real2 q = cldrift_pair_quotient(cldrift_exp_plus(p, -w), cldrift_exp_plus(p, w));
  return copysign(q.s0 + q.s1, x);
}
