// The other roots. Each scales an extreme argument to where no intermediate value is subnormal.

real cldrift_rsqrt(real x) {
  real unscale = 1.0;
  if (!(x >= $(0x1p-100 | 0x1p-900) && x <= $(0x1p100 | 0x1p900))) {
    x = cldrift_flush(x);
    if (x == 0.0) return copysign($infinity, x);
    if (!cldrift_is_positive(x)) return x > 0.0 ? 0.0 : $nan;
    unscale = x < 1.0 ? $(0x1p32 | 0x1p128) : $(0x1p-32 | 0x1p-128);
    x *= unscale * unscale;
  }
  real2 y = cldrift_pair_rsqrt(x);
  return cldrift_product(y.s0 + y.s1, unscale);
}

// Newton's method gives y near a^(-1/3) with no division. One step on a * y^2, with an exact residual, ends it.
real cldrift_cbrt(real x) {
  real a = fabs(x);
  real unscale = 1.0;
  if (!(a >= $(0x1p-60 | 0x1p-800) && a <= $(0x1p60 | 0x1p800))) {
    if (!cldrift_is_positive(a)) return cldrift_itself(x);
    unscale = a < 1.0 ? $(0x1p-24 | 0x1p-100) : $(0x1p24 | 0x1p100);
    a *= a < 1.0 ? $(0x1p72 | 0x1p300) : $(0x1p-72 | 0x1p-300);
  }
  real y = as_real($cbrt_seed - $(as_word(a) / 3 | ((word)((uint)(as_word(a) >> 32) / 3) << 32)));
  real e = fma(-a * y, y * y, 1.0);
  y = fma(y * e, cldrift_cbrt_polynomial(e), y);
  @double y = fma(y * $third, fma(-a * y, y * y, 1.0), y);
  real root = a * (y * y);
  real2 square = cldrift_pair_product(root, root);
  real residual = fma(-square.s1, root, fma(-square.s0, root, a));
  return copysign(fma(residual, y * y * $third, root) * unscale, x);
}

// sqrt(large^2 + small^2), for a moderate large >= small.
real cldrift_moderate_hypot(real large, real small) {
  real2 square = cldrift_pair_product(large, large);
  real sum = fma(small, small, square.s0);
  real2 root = cldrift_pair_sqrt((real2)(sum, fma(small, small, square.s0 - sum) + square.s1));
  return root.s0 + root.s1;
}

real cldrift_hypot(real x, real y) {
  real large = fabs(x) > fabs(y) ? fabs(x) : fabs(y);
  real small = fabs(x) > fabs(y) ? fabs(y) : fabs(x);
  if (large >= $(0x1p-24 | 0x1p-400) && large <= $(0x1p50 | 0x1p400) && small == small)
    return cldrift_moderate_hypot(large, small);
  if (large == $infinity || small == $infinity) return $infinity;
  if (small != small) return $nan;
  if (!cldrift_is_positive(large)) return cldrift_itself(large);
  int e = cldrift_exponent(large);
  return cldrift_scale(cldrift_moderate_hypot(cldrift_significand(large), cldrift_scale(small, -e)), e);
}
