// Arithmetic in twice the precision. A pair stands for the unrounded sum of its two lanes, the larger one first.

// a + b. It is exact if a is a multiple of b's last place, as when |a| >= |b|.
real2 cldrift_pair_sum(real a, real b) {
  real sum = a + b;
  return (real2)(sum, (a - sum) + b);
}

// a * b, exactly.
real2 cldrift_pair_product(real a, real b) {
  real product = cldrift_product(a, b);
  return (real2)(product, fma(a, b, -product));
}

// 1 / x within an ulp, for a moderate x, by Newton's method. Subtracting the bits gives the first 4 bits.
real cldrift_inverse(real x) {
  real y = as_real($inverse_seed - as_word(x));
  real e = fma(-x, y, 1.0);
  y = fma(y, fma(e, e, e), y);
  @double e = fma(-x, y, 1.0);
  @double y = fma(y, fma(e, e, e), y);
  return fma(y, fma(-x, y, 1.0), y);
}

// n / d, for moderate pairs whose second lanes are a few ulps of the first at most.
real2 cldrift_pair_quotient(real2 n, real2 d) {
  real y = cldrift_inverse(d.s0);
  real q = cldrift_product(n.s0, y);
  return (real2)(q, cldrift_product(fma(-q, d.s1, fma(-q, d.s0, n.s0) + n.s1), y));
}

// 1 / sqrt(x) to some more than half the precision, for a moderate x.
real cldrift_rough_rsqrt(real x) {
  real y = as_real($rsqrt_seed - (as_word(x) >> 1));
  real e = fma(-x * y, y, 1.0);
  y = fma(y * e, cldrift_rsqrt_polynomial(e), y);
  @double y = fma(0.5 * y, fma(-x * y, y, 1.0), y);
  return y;
}

// 1 / sqrt(x), for a moderate x.
real2 cldrift_pair_rsqrt(real x) {
  real y = cldrift_rough_rsqrt(x);
  real2 root = cldrift_pair_product(x, y);
  return (real2)(y, cldrift_product(0.5 * y, fma(-root.s1, y, fma(-root.s0, y, 1.0))));
}

// sqrt(x), for a pair that is moderate or +0.
real2 cldrift_pair_sqrt(real2 x) {
  real y = cldrift_rough_rsqrt(x.s0);
  real root = cldrift_product(x.s0, y);
  return (real2)(root, cldrift_product(0.5 * y, fma(-root, root, x.s0) + x.s1));
}
