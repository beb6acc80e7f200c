#include "symmetry/fingerprint.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <xxhash.h>

#include "fp_models/model.h"

namespace cldrift::symmetry {
namespace {

using ir::Opcode;
using Word = std::uint64_t;
using Wide = __uint128_t;

constexpr Word prime = ~Word{0} - 58;

Word plus(Word a, Word b) { return static_cast<Word>((Wide{a} + b) % prime); }
Word times(Word a, Word b) { return static_cast<Word>(Wide{a} * b % prime); }
Word minus(Word a) { return a == 0 ? 0 : prime - a; }

Word power(Word base, Word exponent) {
  Word result = 1;
  for (; exponent != 0; exponent /= 2, base = times(base, base))
    if (exponent % 2 == 1) result = times(result, base);
  return result;
}

Word hash(std::span<const Word> words) { return XXH3_64bits(words.data(), words.size_bytes()) % prime; }

// An operation that the field lacks is some function of its arguments.
Word hash(const ir::Op& op, std::span<const Fingerprint> args, Word Fingerprint::* part) {
  std::vector<Word> words{static_cast<Word>(op.code),
                          static_cast<Word>(op.type),
                          op.mask,
                          op.lane,
                          static_cast<Word>(op.rounding),
                          op.is_signed ? 1U : 0U,
                          op.saturates ? 1U : 0U,
                          XXH3_64bits(op.name.data(), op.name.size())};
  for (const Fingerprint& arg : args) words.push_back(arg.*part);
  return hash(words);
}

Word exact_value(const ir::Op& op, std::span<const Fingerprint> args) {
  const Word a = args.front().exact;
  const Word b = args.size() > 1 ? args[1].exact : 0;
  if (fp_models::is_multiply_add(op)) return plus(times(a, b), args[2].exact);
  switch (op.code) {
    case Opcode::fadd: return plus(a, b);
    case Opcode::fsub: return plus(a, minus(b));
    case Opcode::fmul: return times(a, b);
    case Opcode::fdiv: return b != 0 ? times(a, power(b, prime - 2)) : hash(op, args, &Fingerprint::exact);
    case Opcode::fneg: return minus(a);
    case Opcode::fconvert: return a;
    default: return hash(op, args, &Fingerprint::exact);
  }
}

}  // namespace

Fingerprint of_constant(ir::Type type, ir::Bits bits) {
  if (!ir::is_float(type) || !ir::is_finite(type, bits)) return of_unknown(0, bits);
  int exponent = 0;
  const double fraction = std::frexp(ir::float_value(type, bits), &exponent);
  const Word scale = exponent >= 53 ? power(2, exponent - 53) : power(prime / 2 + 1, 53 - exponent);
  const Word size = times(static_cast<Word>(std::ldexp(std::fabs(fraction), 53)), scale);
  const Word exact = fraction < 0 ? minus(size) : size;
  return {exact, exact};
}

Fingerprint of_unknown(Word kind, Word which) {
  const Word value = hash(std::array{kind, which});
  return {value, value};
}

Fingerprint of_operation(const ir::Op& op, std::span<const Fingerprint> args) {
  if (op.code == Opcode::fadd) {
    if (args[0] == Fingerprint{} || args[1] == Fingerprint{}) return args[args[0] == Fingerprint{} ? 1 : 0];
    const auto [first, second] = std::minmax(args[0].shape, args[1].shape);
    return {exact_value(op, args), hash(std::array{first, second, Word{0}})};
  }
  return {exact_value(op, args), hash(op, args, &Fingerprint::shape)};
}

}  // namespace cldrift::symmetry
