// Inverse trigonometric functions. Each finds an angle of four lanes, which stand for s0 * pi / 4 + s1 * (s2 + s3).
// The lane s0 is a whole number up to 4, s1 is a power of two of either sign, and the sum is a small angle.

real cldrift_in_radians(real4 angle) {
  real2 sum = cldrift_pair_sum(cldrift_product(angle.s0, $quarter_pi_short), cldrift_product(angle.s1, angle.s2));
  return sum.s0 + fma(angle.s1, angle.s3, fma(angle.s0, $quarter_pi_short_low, sum.s1));
}

real cldrift_in_half_turns(real4 angle) {
  real2 small = cldrift_pair_product(angle.s2, $one_over_pi);
  real low = fma(angle.s3, $one_over_pi, fma(angle.s2 + angle.s3, $one_over_pi_low, small.s1));
  real2 sum = cldrift_pair_sum(cldrift_product(angle.s0, 0.25), cldrift_product(angle.s1, small.s0));
  return sum.s0 + fma(angle.s1, low, sum.s1);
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

real4 cldrift_angle_of_sine(real a) {
  return (real4)(a > 0.5 ? 2.0 : 0.0, a > 0.5 ? -2.0 : 1.0, cldrift_small_asin(a));
}

real4 cldrift_angle_of_cosine(real x) {
  real a = fabs(x);
  real eighths = a <= 0.5 ? 2.0 : x < 0.0 ? 4.0 : 0.0;
  return (real4)(eighths, copysign(1.0, x) * (a > 0.5 ? 2.0 : -1.0), cldrift_small_asin(a));
}

// The angle of the point (run, rise), or of (-run, rise) if it lies behind. Each is 0, or moderate and positive.
// Near the diagonal, the angle is measured from there, so that its tangent is at most 1/2.
real4 cldrift_angle_of_point(real rise, real run, bool behind) {
  real small = fmin(rise, run);
  real large = fmax(rise, run);
  real diagonal = 2.0 * small > large ? 1.0 : 0.0;
  real2 n = (real2)(fma(-diagonal, large, small), -0.0);
  real2 t = cldrift_pair_quotient(n, cldrift_pair_sum(large, cldrift_product(diagonal, small)));
  real z = t.s0 * t.s0;
  real tail = fma(t.s0 * z, cldrift_atan_polynomial(z), fma(-z, t.s1, t.s1));
  real eighths = rise > run ? 2.0 - diagonal : diagonal;
  return (real4)(behind ? 4.0 - eighths : eighths, (rise > run) != behind ? -1.0 : 1.0, t.s0, tail);
}

// The exponent of rise / run, within one, or 0 unless both are positive and finite.
int cldrift_steepness(real rise, real run) {
  return cldrift_is_positive(rise) && cldrift_is_positive(run) ? cldrift_exponent(rise) - cldrift_exponent(run) : 0;
}

// The rise and run of a point in the same direction that are 0 or moderate, with the steepness kept within +-60.
real2 cldrift_moderate_point(real rise, real run) {
  rise = cldrift_flush(rise);
  run = cldrift_flush(run);
  if (cldrift_is_positive(rise) && cldrift_is_positive(run)) {
    real scale = cldrift_real_two_to(clamp(cldrift_steepness(rise, run), -60, 60));
    return (real2)(cldrift_significand(rise) * scale, cldrift_significand(run));
  }
  // The point lies on an axis, or on a diagonal if both are infinite.
  return (real2)(rise == 0.0 || rise < run ? 0.0 : 1.0, run >= rise ? 1.0 : 0.0);
}

real cldrift_asin(real x) {
  real a = fabs(x);
  if (!(a >= $negligible && a <= 1.0)) return a < 1.0 ? cldrift_flush(x) : $nan;
  return copysign(cldrift_in_radians(cldrift_angle_of_sine(a)), x);
}

real cldrift_asinpi(real x) {
  real a = fabs(x);
  if (!(a >= $negligible && a <= 1.0)) return a < 1.0 ? cldrift_divide(x, $pi) : $nan;
  return copysign(cldrift_in_half_turns(cldrift_angle_of_sine(a)), x);
}

real cldrift_acos(real x) {
  if (!(fabs(x) <= 1.0)) return $nan;
  return cldrift_in_radians(cldrift_angle_of_cosine(x));
}

real cldrift_acospi(real x) {
  if (!(fabs(x) <= 1.0)) return $nan;
  return cldrift_in_half_turns(cldrift_angle_of_cosine(x));
}

real cldrift_atan(real x) {
  if (!(fabs(x) >= $negligible)) return cldrift_itself(x);
  return copysign(cldrift_in_radians(cldrift_angle_of_point(fmin(fabs(x), 0x1p60), 1.0, false)), x);
}

real cldrift_atanpi(real x) {
  if (!(fabs(x) >= $negligible)) return cldrift_divide(x, $pi);
  return copysign(cldrift_in_half_turns(cldrift_angle_of_point(fmin(fabs(x), 0x1p60), 1.0, false)), x);
}

real cldrift_atan2(real y, real x) {
  real2 point = (real2)(fabs(y), fabs(x));
  bool behind = as_signed_word(x) < 0;
  if (!(point.s0 >= 0x1p-40 && point.s0 <= 0x1p40 && point.s1 >= 0x1p-40 && point.s1 <= 0x1p40)) {
    if (x != x || y != y) return $nan;
    if (cldrift_steepness(point.s0, point.s1) < $(-30 | -60) && !behind) return cldrift_divide(y, x);
    point = cldrift_moderate_point(point.s0, point.s1);
  }
  return copysign(cldrift_in_radians(cldrift_angle_of_point(point.s0, point.s1, behind)), y);
}

// A flat angle is proportional to its tangent, so it is found at a moderate slope and then scaled.
real cldrift_atan2pi(real y, real x) {
  if (x != x || y != y) return $nan;
  bool behind = as_signed_word(x) < 0;
  real2 point = cldrift_moderate_point(fabs(y), fabs(x));
  real angle = cldrift_in_half_turns(cldrift_angle_of_point(point.s0, point.s1, behind));
  int steepness = cldrift_steepness(fabs(y), fabs(x));
  return copysign(steepness < -60 && !behind ? cldrift_scale(angle, steepness + 60) : angle, y);
}
