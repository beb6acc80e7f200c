// The error function and its complement.

// Past 7/8, erfc(a) / erfc(7/8) is the exponential of a polynomial. That is too coarse for erfc, but good for 1 - erfc.
real cldrift_erf(real x) {
  if (!(fabs(x) >= $least_normal)) return cldrift_itself(cldrift_flush(x) * $two_over_sqrt_pi);
  if (fabs(x) < 0.875) return fma(x, cldrift_erf_polynomial(x * x), x);
  real u = fmin(fabs(x), $(4.0 | 6.0)) - 0.875;
  return copysign(fma(-$erfc_seven_eighths, cldrift_exp(u * cldrift_far_erf_polynomial(u)), 1.0), x);
}

// Past 1/2, erfc(a) is exp(p - a^2) / (1.75 a + 0.75), where p is small, and smooth in (a - 2) / (a + 2).
real cldrift_erfc(real x) {
  if (x != x) return $nan;
  if (fabs(x) < 0.5) {
    real2 rest = cldrift_pair_sum(1.0, -cldrift_rounded(x));
    return rest.s0 + fma(-x, cldrift_erf_polynomial(x * x), rest.s1);
  }
  real a = fmin(fabs(x), $(10.0 | 28.0));
  real y = cldrift_inverse(a + 2.0);
  real t = fma(-4.0, y, 1.0);
  t = fma(fma(-t, a, fma(-2.0, t + 1.0, a)), y, t);
  real2 square = cldrift_pair_product(-a, a);
  real2 power = cldrift_pair_sum(square.s0, cldrift_erfc_polynomial(t));
  real shifted = fma(power.s0, $log2_e, $shifter);
  real2 p = cldrift_pair_expm1(cldrift_exp_reduce((real2)(power.s0, power.s1 + square.s1), shifted));
  real2 m = cldrift_pair_sum(1.0, p.s0);
  real d = fma(1.75, a, 0.75);
  real2 q = cldrift_pair_quotient(cldrift_pair_sum(m.s0, m.s1 + p.s1), (real2)(d, fma(1.75, a, 0.75 - d)));
  real tail = cldrift_exp_scale(q.s0 + q.s1, shifted);
  return x < 0.0 ? 2.0 - tail : tail;
}
