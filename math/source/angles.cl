// Inverse trigonometric functions. Each result is a multiple of pi / 4, plus a multiple of a small angle.

// eighths * pi / 4 + factor * angle, rounded, where the factor is a power of two of either sign.
real cldrift_angle_join(real eighths, real factor, real2 angle) {
  real2 sum = cldrift_pair_sum(cldrift_product(eighths, $quarter_pi_short), cldrift_product(factor, angle.s0));
  return sum.s0 + fma(factor, angle.s1, fma(eighths, $quarter_pi_short_low, sum.s1));
}

// asin(a) for a <= 1/2, and else asin(sqrt((1 - a) / 2)), which is acos(a) / 2.
real2 cldrift_small_asin(real a) {
  real z = a * a;
  real2 s = (real2)(a, 0.0);
  if (a > 0.5) {
    z = fma(-0.5, a, 0.5);
    s = cldrift_pair_sqrt((real2)(z, -0.0));
  }
  return (real2)(s.s0, fma((s.s0 + s.s1) * z, cldrift_asin_polynomial(z), s.s1));
}

real cldrift_asin(real x) {
  real a = fabs(x);
  if (!(a >= $negligible && a <= 1.0)) return a < 1.0 ? cldrift_flush(x) : $nan;
  return copysign(cldrift_angle_join(a > 0.5 ? 2.0 : 0.0, a > 0.5 ? -2.0 : 1.0, cldrift_small_asin(a)), x);
}

real cldrift_acos(real x) {
  real a = fabs(x);
  if (!(a <= 1.0)) return $nan;
  real eighths = a <= 0.5 ? 2.0 : x < 0.0 ? 4.0 : 0.0;
  return cldrift_angle_join(eighths, copysign(1.0, x) * (a > 0.5 ? 2.0 : -1.0), cldrift_small_asin(a));
}

// The angle of the point (run, rise), or of (-run, rise) if it lies behind. Each is 0, or moderate and positive.
// Near the diagonal, the angle is measured from there, so that its tangent is at most 1/2.
real cldrift_angle(real rise, real run, bool behind) {
  real small = fmin(rise, run);
  real large = fmax(rise, run);
  real diagonal = 2.0 * small > large ? 1.0 : 0.0;
  real2 n = (real2)(fma(-diagonal, large, small), -0.0);
  real2 t = cldrift_pair_quotient(n, cldrift_pair_sum(large, cldrift_product(diagonal, small)));
  real z = t.s0 * t.s0;
  real2 angle = (real2)(t.s0, fma(t.s0 * z, cldrift_atan_polynomial(z), fma(-z, t.s1, t.s1)));
  real eighths = rise > run ? 2.0 - diagonal : diagonal;
  return cldrift_angle_join(behind ? 4.0 - eighths : eighths, (rise > run) != behind ? -1.0 : 1.0, angle);
}

real cldrift_atan(real x) {
  if (!(fabs(x) >= $negligible)) return cldrift_itself(x);
  return copysign(cldrift_angle(fmin(fabs(x), 0x1p60), 1.0, false), x);
}

real cldrift_atan2(real y, real x) {
  real rise = fabs(y);
  real run = fabs(x);
  bool behind = as_signed_word(x) < 0;
  if (!(rise >= 0x1p-40 && rise <= 0x1p40 && run >= 0x1p-40 && run <= 0x1p40)) {
    if (x != x || y != y) return $nan;
    rise = cldrift_flush(rise);
    run = cldrift_flush(run);
    if (cldrift_is_positive(rise) && cldrift_is_positive(run)) {
      int gap = cldrift_exponent(rise) - cldrift_exponent(run);
      if (gap < $(-30 | -60) && !behind) return cldrift_divide(y, x);
      rise = cldrift_significand(rise) * cldrift_real_two_to(clamp(gap, -60, 60));
      run = cldrift_significand(run);
    } else {
      // The point lies on an axis, or on a diagonal if both are infinite.
      bool flat = rise == 0.0 || rise < run;
      run = run >= rise ? 1.0 : 0.0;
      rise = flat ? 0.0 : 1.0;
    }
  }
  return copysign(cldrift_angle(rise, run, behind), y);
}
