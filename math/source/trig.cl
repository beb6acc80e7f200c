// Sine, cosine and tangent, of radians and of half turns. Each writes its angle as k * pi / 2 + r with |r| near pi / 4 at most.

// The bits of 2 / pi, after a word of zeros.
static constant word cldrift_real_two_over_pi[] = {$two_over_pi_words};

// r for a large finite a, and k modulo 4, by Payne and Hanek's method: the significand is multiplied by just the three
// words of 2 / pi that give the last two bits of k and the fraction after them.
real2 cldrift_far_reduce(real a, int *quadrant) {
  word m = (as_word(a) & $fraction_mask) | ($fraction_mask + 1);
  int first = cldrift_exponent(a) - $fraction_bits + $word_bits - 2;
  constant word *table = cldrift_real_two_over_pi + first / $word_bits;
  int left = first % $word_bits;
  int right = $word_bits - 1 - left;
  word high = table[0] << left | table[1] >> 1 >> right;
  word middle = table[1] << left | table[2] >> 1 >> right;
  word low = table[2] << left | table[3] >> 1 >> right;
  word bottom = m * middle + mul_hi(m, low);
  word top = m * high + mul_hi(m, middle) + (bottom < m * middle ? 1 : 0);
  word k = (top + ($sign_mask >> 2)) >> ($word_bits - 2);
  top -= k << ($word_bits - 2);
  *quadrant = (int)k;
  // Half a word converts exactly.
  word lower = $(0xffffu | 0xffffffffUL);
  real2 sum = cldrift_pair_sum((real)as_signed_word(top & ~lower), (real)(top & lower));
  real2 more = cldrift_pair_sum(sum.s0, (real)(bottom & ~lower) * $(0x1p-32 | 0x1p-64));
  real2 turns = cldrift_pair_sum(more.s0, fma((real)(bottom & lower), $(0x1p-32 | 0x1p-64), sum.s1 + more.s1));
  real2 r = cldrift_pair_product(turns.s0, $half_pi);
  return (real2)(r.s0, fma(turns.s1, $half_pi, fma(turns.s0, $half_pi_low, r.s1))) * $(0x1p-30 | 0x1p-62);
}

// sin(r) and cos(r) as two pairs, for the pair r + low.
real4 cldrift_small_sincos(real r, real low) {
  real z = r * r;
  real half_r = -0.5 * r;
  real head = fma(half_r, r, 1.0);
  real sine = fma(r * z, cldrift_sin_polynomial(z), low * head);
  real cosine = fma(z * z, cldrift_cos_polynomial(z), fma(-r, low, fma(half_r, r, 1.0 - head)));
  return (real4)(r, sine, head, cosine);
}

// sin(r) and cos(r) as two pairs, and k modulo 4, for a finite a >= 0. Three parts of pi / 2 do for a moderate a.
real4 cldrift_reduced_sincos(real a, int *quadrant) {
  real shifted = fma(a, $two_over_pi, $shifter);
  real k = shifted - $shifter;
  real exact = fma(k, -$half_pi, a);
  real r = exact - cldrift_product(k, $half_pi_low);
  real low = fma(k, -$half_pi_lowest, fma(k, -$half_pi_low, exact - r));
  *quadrant = (int)(as_word(shifted) & 3);
  if (a >= $(0x1p16 | 0x1p32)) {
    real2 reduced = cldrift_far_reduce(a, quadrant);
    r = reduced.s0;
    low = reduced.s1;
  }
  return cldrift_small_sincos(r, low);
}

// The same for the angle a * pi, whose reduction is exact. Every large a is even.
real4 cldrift_reduced_sincospi(real a, int *quadrant) {
  a = fmin(a, 4.0 * $shifter);
  real within_turn = fma(-2.0, floor(0.5 * a), a);
  real k = rint(2.0 * within_turn);
  real f = fma(-0.5, k, within_turn);
  *quadrant = (int)k;
  real2 r = cldrift_pair_product(f, $pi);
  return cldrift_small_sincos(r.s0, fma(f, $pi_low, r.s1));
}

// x * pi, for a finite x that may be tiny.
real cldrift_times_pi(real x) {
  if (cldrift_flush(x) == 0.0) return cldrift_flush(x);
  real m = cldrift_significand(x);
  return cldrift_scale(fma(m, $pi, m * $pi_low), cldrift_exponent(x));
}

// sin(r + quadrant * pi / 2), from sin(r) and cos(r).
real cldrift_turn(real4 pairs, int quadrant) {
  real value = (quadrant & 1) != 0 ? pairs.s2 + pairs.s3 : pairs.s0 + pairs.s1;
  return as_real(as_word(value) ^ (word)(quadrant & 2) << ($word_bits - 2));
}

// tan(r + quadrant * pi / 2), from sin(r) and cos(r), where that is finite.
real cldrift_slope(real4 pairs, int quadrant) {
  real2 sine = cldrift_pair_sum(pairs.s0, pairs.s1);
  real2 cosine = cldrift_pair_sum(pairs.s2, pairs.s3);
  bool odd = (quadrant & 1) != 0;
  real2 q = cldrift_pair_quotient(odd ? cosine : sine, odd ? -sine : cosine);
  return q.s0 + q.s1;
}

real cldrift_sincos(real x, real *cosine) {
  if (!(fabs(x) >= $negligible && fabs(x) < $infinity)) {
    *cosine = fabs(x) < 1.0 ? 1.0 : $nan;
    return fabs(x) < 1.0 ? cldrift_flush(x) : $nan;
  }
  int quadrant;
  real4 pairs = cldrift_reduced_sincos(fabs(x), &quadrant);
  *cosine = cldrift_turn(pairs, quadrant + 1);
  return as_real(as_word(cldrift_turn(pairs, quadrant)) ^ (as_word(x) & $sign_mask));
}

real cldrift_sincos(real x, $space real *cosine) {
  real own;
  real sine = cldrift_sincos(x, &own);
  *cosine = own;
  return sine;
}

real cldrift_sin(real x) {
  real cosine;
  return cldrift_sincos(x, &cosine);
}

real cldrift_cos(real x) {
  real cosine;
  cldrift_sincos(x, &cosine);
  return cosine;
}

real cldrift_tan(real x) {
  if (!(fabs(x) >= $negligible && fabs(x) < $infinity)) return fabs(x) < 1.0 ? cldrift_flush(x) : $nan;
  int quadrant;
  real4 pairs = cldrift_reduced_sincos(fabs(x), &quadrant);
  return as_real(as_word(cldrift_slope(pairs, quadrant)) ^ (as_word(x) & $sign_mask));
}

real cldrift_sinpi(real x) {
  if (!(fabs(x) >= $negligible && fabs(x) < $infinity)) return fabs(x) < 1.0 ? cldrift_times_pi(x) : $nan;
  int quadrant;
  real4 pairs = cldrift_reduced_sincospi(fabs(x), &quadrant);
  return as_real(as_word(cldrift_drop(cldrift_turn(pairs, quadrant))) ^ (as_word(x) & $sign_mask));
}

real cldrift_cospi(real x) {
  if (!(fabs(x) >= $negligible && fabs(x) < $infinity)) return fabs(x) < 1.0 ? 1.0 : $nan;
  int quadrant;
  real4 pairs = cldrift_reduced_sincospi(fabs(x), &quadrant);
  return cldrift_drop(cldrift_turn(pairs, quadrant + 1));
}

// At the multiples of 1/2, OpenCL prescribes +0, +Inf, -0 and -Inf in turn.
real cldrift_tanpi(real x) {
  if (!(fabs(x) >= $negligible && fabs(x) < $infinity)) return fabs(x) < 1.0 ? cldrift_times_pi(x) : $nan;
  int quadrant;
  real4 pairs = cldrift_reduced_sincospi(fabs(x), &quadrant);
  real prescribed = copysign((quadrant & 1) != 0 ? $infinity : 0.0, (quadrant & 2) != 0 ? -1.0 : 1.0);
  return as_real(as_word(pairs.s0 == 0.0 ? prescribed : cldrift_slope(pairs, quadrant)) ^ (as_word(x) & $sign_mask));
}
