// Logarithms. Each writes its argument as 2^k * (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).

// f and k, for a positive x.
real2 cldrift_log_split(real x) {
  @double int subnormal = x < $least_normal ? 64 : 0;
  @double if (subnormal != 0) x *= 0x1p64;
  word exponent = (as_word(x) - as_word($sqrt_half)) & ($sign_mask | $exponent_mask);
  int k = (int)(as_signed_word(exponent) >> $fraction_bits);
  return (real2)(as_real(as_word(x) - exponent) - 1.0, (real)$(k | (k - subnormal)));
}

// The logarithm of what is not positive and finite.
real cldrift_log_edge(real x) {
  return cldrift_flush(x) == 0.0 ? -$infinity : x > 0.0 ? x : $nan;
}

// log(1 + f).
real2 cldrift_pair_log1p(real f) {
  real half_f = -0.5 * f;
  real head = fma(half_f, f, f);
  return (real2)(head, fma(f * f * f, cldrift_log_polynomial(f), fma(half_f, f, f - head)));
}

// k * unit + rest, rounded. The first lane of the unit is so short that its product with k is exact.
real cldrift_log_join(real k, real2 unit, real2 rest) {
  real2 sum = cldrift_pair_sum(cldrift_product(k, unit.s0), rest.s0);
  return sum.s0 + (sum.s1 + fma(k, unit.s1, rest.s1));
}

real cldrift_log(real x) {
  if (!cldrift_is_positive(x)) return cldrift_log_edge(x);
  real2 split = cldrift_log_split(x);
  return cldrift_log_join(split.s1, (real2)($ln2_short, $ln2_short_low), cldrift_pair_log1p(split.s0));
}

// The logarithm to the base in which log(2) is `unit` and log(e) is `factor`.
real cldrift_log_to_base(real x, real2 unit, real2 factor) {
  if (!cldrift_is_positive(x)) return cldrift_log_edge(x);
  real2 split = cldrift_log_split(x);
  real2 natural = cldrift_pair_log1p(split.s0);
  real2 head = cldrift_pair_product(natural.s0, factor.s0);
  real low = fma(natural.s1, factor.s0, fma(natural.s0, factor.s1, head.s1));
  return cldrift_log_join(split.s1, unit, (real2)(head.s0, low));
}

real cldrift_log2(real x) {
  return cldrift_log_to_base(x, (real2)(1.0, 0.0), (real2)($log2_e, $log2_e_low));
}

real cldrift_log10(real x) {
  return cldrift_log_to_base(x, (real2)($log10_2_short, $log10_2_short_low), (real2)($log10_e, $log10_e_low));
}

// What rounding 1 + x loses is added back, divided by 1 + x. That needs few bits, and none for a large x.
real cldrift_log1p(real x) {
  if (!(fabs(x) >= $negligible)) return cldrift_itself(x);
  x = cldrift_rounded(x);
  real2 sum = cldrift_pair_sum(1.0, x);
  if (!cldrift_is_positive(sum.s0)) return cldrift_log_edge(sum.s0);
  real2 split = cldrift_log_split(sum.s0);
  real2 rest = cldrift_pair_log1p(split.s1 == 0.0 ? x : split.s0);
  real y = as_real($inverse_seed - as_word(sum.s0));
  if (split.s1 != 0.0 && x < $shifter) rest.s1 = fma(sum.s1, y * fma(-sum.s0, y, 2.0), rest.s1);
  return cldrift_log_join(split.s1, (real2)($ln2_short, $ln2_short_low), rest);
}
