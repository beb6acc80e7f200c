// A sum that does not depend on its order, since it is exact: one long integer in two's complement, in units of the
// least subnormal. Every carry is added by the work-item that caused it, so the digits are right in the end.

// All bits zero is the empty sum. `infinities` has bit 0 for +Inf, bit 1 for -Inf, and both for NaN.
typedef struct {
  uint digits[$sum_digits];
  uint infinities;
} cldrift_real_sum;

void cldrift_sum_carry(volatile $space cldrift_real_sum *sum, int place, uint amount, bool negative) {
  for (; amount != 0 && place < $sum_digits; place++) {
    uint old = atomic_add(&sum->digits[place], negative ? 0 - amount : amount);
    amount = (negative ? old < amount : old + amount < old) ? 1 : 0;
  }
}

void cldrift_sum_add(volatile $space cldrift_real_sum *sum, real x) {
  bool negative = as_signed_word(x) < 0;
  int exponent = (int)((as_word(x) & $exponent_mask) >> $fraction_bits);
  word m = as_word(x) & $fraction_mask;
  if (exponent > 2 * $bias) {
    atomic_or(&sum->infinities, m != 0 ? 3u : negative ? 2u : 1u);
    return;
  }
  if (exponent != 0) m += $fraction_mask + 1;
  int shift = max(exponent - 1, 0);
  word upper = m >> 1 >> (31 - shift % 32);
  cldrift_sum_carry(sum, shift / 32, (uint)(m << shift % 32), negative);
  cldrift_sum_carry(sum, shift / 32 + 1, (uint)upper, negative);
  @double cldrift_sum_carry(sum, shift / 32 + 2, (uint)(upper >> 32), negative);
}

// Adds a work-group's finished sum to a global one.
void cldrift_sum_merge(volatile global cldrift_real_sum *sum, local const cldrift_real_sum *part) {
  for (int place = 0; place < $sum_digits; place++) cldrift_sum_carry(sum, place, part->digits[place], false);
  if (part->infinities != 0) atomic_or(&sum->infinities, part->infinities);
}

// A finished sum, rounded to nearest even. The bits of its magnitude are read from the lowest up, and the lowest of
// those in hand is let go whenever there are more than a significand holds.
real cldrift_sum_total($space const cldrift_real_sum *sum) {
  if (sum->infinities != 0) return sum->infinities == 1 ? $infinity : sum->infinities == 2 ? -$infinity : $nan;
  bool negative = as_int(sum->digits[$sum_digits - 1]) < 0;
  uint carry = negative ? 1 : 0;
  word m = 0;
  int shift = 0;
  bool halfway = false;
  bool beyond = false;
  for (int place = 0; place < $sum_digits; place++) {
    uint digit = (negative ? ~sum->digits[place] : sum->digits[place]) + carry;
    if (digit != 0) carry = 0;
    for (int bit = 32 * place; digit != 0; bit++, digit >>= 1) {
      if ((digit & 1) == 0) continue;
      if (m == 0) shift = max(bit - $fraction_bits, 0);
      for (; bit - shift > $fraction_bits; shift++, m >>= 1) {
        beyond = beyond || halfway;
        halfway = (m & 1) != 0;
      }
      m |= (word)1 << (bit - shift);
    }
  }
  if (halfway && (beyond || (m & 1) != 0)) m++;
  word magnitude = shift < 2 * $bias ? ((word)shift << $fraction_bits) + m : $exponent_mask;
  return as_real(negative ? magnitude | $sign_mask : magnitude);
}
