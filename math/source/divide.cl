// Correctly rounded quotients and square roots. OpenCL requires these of double, so only float needs work.
// Both start from the device's own approximation, and correct it twice: by a little too little, and by a little
// too much. The true value lies between the two, so where they round alike, that is the result on every device.

@float
// Two floats, equal or adjacent, of which one is a / b rounded. It takes 1 / b to be within 32 ulps.
real2 cldrift_quotient_bracket(real a, real b) {
  real y = 1.0 / b;
  real q = a * y;
  real residual = fma(-q, b, a);
  return (real2)(fma(residual, y * 0x0.ffff8p0, q), fma(residual, y * 0x1.00008p0, q));
}

@float
// a / b for any operands. No quotient lies halfway between two floats, and the residuals are exact.
real cldrift_divide_edge(real a, real b) {
  a = cldrift_flush(a);
  b = cldrift_flush(b);
  if (cldrift_is_positive(fabs(a)) && cldrift_is_positive(fabs(b))) {
    real n = cldrift_significand(a);
    real d = cldrift_significand(b);
    real2 q = cldrift_quotient_bracket(n, d);
    real nearer = fabs(fma(-q.s0, d, n)) < fabs(fma(-q.s1, d, n)) ? q.s0 : q.s1;
    return cldrift_scale(nearer, cldrift_exponent(a) - cldrift_exponent(b));
  }
  word sign = (as_word(a) ^ as_word(b)) & $sign_mask;
  return fabs(a) < fabs(b) ? as_real(sign) : fabs(a) > fabs(b) ? as_real(sign | $exponent_mask) : $nan;
}

real cldrift_divide(real a, real b) {
  @float real2 q = cldrift_quotient_bracket(a, b);
  @float // Within these limits nothing above is subnormal. An overflow or a NaN makes the lanes unequal.
  @float if (q.s0 == q.s1 && fabs(q.s0) >= 0x1p-120 && fabs(a) >= 0x1p-75 && fabs(b) >= $least_normal) return q.s0;
  @float return cldrift_divide_edge(a, b);
  @double return cldrift_itself(a / b);
}

@float
// Two floats, equal or adjacent, of which one is sqrt(x) rounded. It takes rsqrt to be within 32 ulps, which
// on Intel's CPU runtime with -cl-denorms-are-zero it is not above 2^126.
real2 cldrift_root_bracket(real x) {
  real y = rsqrt(x);
  real root = x * y;
  real residual = fma(-root, root, x);
  return (real2)(fma(residual, y * 0x0.ffff8p-1, root), fma(residual, y * 0x1.00008p-1, root));
}

@float
// sqrt(x) for any x. The root is nearer to the upper of two adjacent floats just if x exceeds their product.
real cldrift_sqrt_edge(real x) {
  x = cldrift_flush(x);
  if (!cldrift_is_positive(x)) return x >= 0.0 ? x : $nan;
  bool small = x < 1.0;
  x *= small ? 0x1p64 : 0x1p-64;
  real2 root = cldrift_root_bracket(x);
  real nearer = fma(-root.s0, root.s1, x) > 0.0 ? fmax(root.s0, root.s1) : fmin(root.s0, root.s1);
  return nearer * (small ? 0x1p-32 : 0x1p32);
}

real cldrift_sqrt(real x) {
  @float real2 root = cldrift_root_bracket(x);
  @float if (root.s0 == root.s1 && x >= 0x1p-75 && x <= 0x1p100) return root.s0;
  @float return cldrift_sqrt_edge(x);
  @double // Compilers drop a test that only puts another NaN in place of sqrt's own.
  @double return x > 0.0 ? sqrt(x) : x == 0.0 ? x : $nan;
}
