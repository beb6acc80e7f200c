// Exponents, subnormals and NaN. Throughout the sources, a moderate number is far from overflow and underflow.

// A subnormal float counts as zero, so that it does not matter whether the device flushes it.
real cldrift_flush(real x) {
  @float return as_real(as_word(x) & ((as_word(x) & $exponent_mask) != 0 ? ~0u : $sign_mask));
  @double return x;
}

// The result for an argument that is its own result. Devices make different NaNs, so all become one.
real cldrift_itself(real x) {
  return x != x ? $nan : cldrift_flush(x);
}

// Zero for every intermediate value that a device may have flushed, which may have rounded to the least normal.
real cldrift_drop(real x) {
  return fabs(x) <= $least_normal ? 0.0 : x;
}

// Whether x is finite, and positive after cldrift_flush.
bool cldrift_is_positive(real x) {
  return $(x >= $least_normal | x > 0.0) && x < $infinity;
}

// 2^k, which must be normal.
real cldrift_real_two_to(int k) {
  return as_real((word)(k + $bias) << $fraction_bits);
}

// The e with 2^e <= |x| < 2^(e + 1), for a finite x that does not count as zero.
int cldrift_exponent(real x) {
  @double if (fabs(x) < $least_normal) return (int)(as_word(fabs(x) * 0x1p64) >> $fraction_bits) - $bias - 64;
  return (int)((as_word(x) & $exponent_mask) >> $fraction_bits) - $bias;
}

// x / 2^cldrift_exponent(x).
real cldrift_significand(real x) {
  @double if (fabs(x) < $least_normal) x *= 0x1p64;
  return as_real((as_word(x) & ~$exponent_mask) | as_word(1.0));
}

// x * 2^k, for a finite x and any k.
real cldrift_scale(real x, int k) {
  if (cldrift_flush(x) == 0.0) return cldrift_flush(x);
  int e = cldrift_exponent(x) + k;
  real m = cldrift_significand(x);
  if (e > $bias) return copysign($infinity, m);
  if (e > -$bias) return cldrift_product(m, cldrift_real_two_to(e));
  @float return copysign(0.0, m);
  @double return cldrift_product(m * cldrift_real_two_to(max(e, -1100) + 128), 0x1p-128);
}
