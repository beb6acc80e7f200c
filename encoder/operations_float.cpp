// Floating-point operations as terms.
#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "encoder/operations.h"

namespace cldrift::encoder {
namespace {

using fp_models::Behaviour;
using ir::Opcode;
using ir::Rounding;

std::string_view mode_of(Rounding rounding) {
  constexpr std::array modes{"RNE", "RTZ", "RTP", "RTN", "RNA"};
  return modes.at(static_cast<std::size_t>(rounding));
}

}  // namespace

bool Operations::can_encode(const ir::Op& op, Behaviour behaviour) {
  std::uint16_t known = fp_models::narrows | fp_models::truncates | fp_models::wraps;
  if (op.code == Opcode::classify) known |= fp_models::assumes_finite;
  return (behaviour.quirks & ~known) == 0 && std::abs(behaviour.ulps) <= 1;
}

Term Operations::encode(const fp_models::Operation& operation, std::vector<Term> args) {
  const ir::Op& op = *operation.op;
  const Behaviour behaviour = operation.behaviour;
  if (ir::is_integer_division(op.code)) return encode_integer(op, args);
  if (std::ranges::all_of(args, [&](Term arg) { return terms_.value(arg).has_value(); })) {
    std::vector<Bits> bits;
    std::ranges::transform(args, std::back_inserter(bits), [&](Term arg) { return terms_[arg].bits; });
    return terms_.constant(op.type, fp_models::evaluate(operation, bits));
  }
  if (!ir::is_float_arithmetic(op.code)) return encode_integer(op, args);
  ir::Op seen = op;
  if (behaviour.has(fp_models::truncates)) seen.rounding = Rounding::toward_zero;
  if (behaviour.has(fp_models::narrows)) {
    if (seen.type == Type::f64) seen.type = Type::f32;
    for (Term& arg : args)
      if (terms_.type(arg) == Type::f64) arg = convert(arg, Type::f32, Rounding::nearest);
  }
  Term result = encode_float(seen, behaviour, args);
  if (behaviour.ulps != 0) result = nudged(result, behaviour.ulps);
  return seen.type != op.type ? convert(result, op.type, Rounding::nearest) : result;
}

Term Operations::convert(Term value, Type to, Rounding rounding) {
  const Type from = terms_.type(value);
  if (from == to) return value;
  if (const std::optional<Bits> known = terms_.value(value))
    return terms_.constant(to, ir::round_to(to, ir::float_value(from, *known), rounding));
  const auto form = [](Type type, Rounding mode) {
    return fmt::format("((_ to_fp {}) {} {{0}})", format_indices(type), mode_of(mode));
  };
  const bool was_widened = from > to && terms_[value].text == form(from, Rounding::nearest) &&
                           terms_.type(terms_[value].args[0]) == to;
  return was_widened ? terms_[value].args[0] : terms_.apply(to, form(to, rounding), {value});
}

Term Operations::round(Term value, Rounding rounding) {
  return terms_.apply(terms_.type(value), fmt::format("(fp.roundToIntegral {} {{0}})", mode_of(rounding)),
                      {value});
}

Term Operations::classify(std::uint8_t classes, Term value) {
  const Type type = terms_.type(value);
  if (const std::optional<Bits> known = terms_.value(value)) {
    std::uint8_t kind =
        ir::magnitude_bits(type, *known) < ir::min_normal_bits(type) ? ir::tiny_class : ir::normal_class;
    if (!ir::is_finite(type, *known)) kind = ir::is_nan(type, *known) ? ir::nan_class : ir::infinite_class;
    return terms_.truth((classes & kind) != 0);
  }
  constexpr std::array<std::pair<ir::FloatClass, std::string_view>, 5> tests{
      {{ir::nan_class, "fp.isNaN"},
       {ir::infinite_class, "fp.isInfinite"},
       {ir::normal_class, "fp.isNormal"},
       {ir::tiny_class, "fp.isSubnormal"},
       {ir::tiny_class, "fp.isZero"}}};
  Term result = terms_.truth(false);
  for (const auto& [kind, predicate] : tests)
    if ((classes & kind) != 0) result = terms_.either(result, terms_.test(predicate, {value}));
  return result;
}

Term Operations::agree(Term a, Term b) {
  const Term same = terms_.same(a, b);
  return ir::is_float(terms_.type(a)) && a != b ? terms_.either(same, terms_.both(is_zero(a), is_zero(b)))
                                                : same;
}

Term Operations::accepts(const ir::Tolerance& tolerance, Term a, Term b) {
  const Type type = terms_.type(a);
  const Term finite = terms_.both(is_finite(a), is_finite(b));
  if (tolerance.kind == ir::Tolerance::Kind::ulp) {
    const Type word = ir::integer_type(ir::width_of(type));
    const auto rank = [&](Term value) {
      const Term size =
          integer(Opcode::bit_and, bitcast(value, word), terms_.constant(word, ir::sign_bit(type) - 1));
      return terms_.choose(terms_.test("fp.isNegative", {value}),
                           integer(Opcode::sub, terms_.constant(word, 0), size), size);
    };
    const Term steps = terms_.choose(compare({type}, ir::less, a, b), integer(Opcode::sub, rank(b), rank(a)),
                                     integer(Opcode::sub, rank(a), rank(b)));
    return terms_.both(finite, compare({word}, ir::less | ir::equal, steps,
                                       terms_.number(word, std::floor(tolerance.amount))));
  }
  Term limit = terms_.constant(type, ir::round_to(type, tolerance.amount, Rounding::down));
  if (tolerance.kind == ir::Tolerance::Kind::rel)
    limit = terms_.apply(type, "(fp.mul RTN {0} (fp.max (fp.abs {1}) (fp.abs {2})))", {limit, a, b});
  return terms_.both(
      finite,
      terms_.apply(Type::i1, "(and (fp.leq (fp.sub RTP {0} {1}) {2}) (fp.leq (fp.sub RTP {1} {0}) {2}))",
                   {a, b, limit}));
}

Term Operations::moved_outward(Term value, Term steps) {
  const Type type = terms_.type(value);
  const Type word = terms_.type(steps);
  const Term bits = bitcast(value, word);
  const Term sign = integer(Opcode::bit_and, bits, terms_.constant(word, ir::sign_bit(type)));
  const Term size = integer(Opcode::add, integer(Opcode::bit_xor, bits, sign), steps);
  const Term limit = terms_.constant(word, ir::infinity_bits(type));
  return bitcast(
      integer(Opcode::bit_or, sign, terms_.choose(compare({word}, ir::less, size, limit), size, limit)),
      type);
}

// One step up or down. The executor also holds back at the edge cases, so a model that relies on one fails
// its replay.
Term Operations::nudged(Term value, int direction) {
  const Type word = ir::integer_type(ir::width_of(terms_.type(value)));
  const Term steps = terms_.choose(terms_.test("fp.isPositive", {value}), terms_.number(word, direction),
                                   terms_.number(word, -direction));
  return terms_.choose(classify(ir::normal_class, value), moved_outward(value, steps), value);
}

// SMT-LIB leaves fp.min of unlike zeros open. Here, as in fp_models, -0 is the smaller.
Term Operations::extreme(const ir::Op& op, Term a, Term b) {
  const ir::Scalar scalar{op.type};
  const Term tie = terms_.both(compare(scalar, ir::equal, a, b), terms_.test("fp.isNegative", {a}));
  const Term below = terms_.either(compare(scalar, ir::less, a, b), tie);
  const Term ordered = op.code == Opcode::fmin ? terms_.choose(below, a, b) : terms_.choose(below, b, a);
  return terms_.choose(classify(ir::nan_class, a), b, terms_.choose(classify(ir::nan_class, b), a, ordered));
}

Term Operations::fits(const ir::Op& conversion, Term value) {
  const ir::Scalar target{conversion.type, conversion.is_signed};
  const Type type = terms_.type(value);
  const auto inward = [&](ir::Real limit) -> ir::Real {
    return ir::rounded_value(type, limit, Rounding::toward_zero);
  };
  return within({type}, round(value, conversion.rounding),
                {inward(target.lowest()), inward(target.highest())});
}

Term Operations::to_integer(const ir::Op& op, Behaviour behaviour, Term value) {
  const ir::Scalar target{op.type, op.is_signed};
  const Term defined = terms_.apply(op.type,
                                    fmt::format("((_ fp.to_{}bv {}) {} {{0}})", op.is_signed ? "s" : "u",
                                                ir::width_of(op.type), mode_of(op.rounding)),
                                    {value});
  if (!behaviour.has(fp_models::wraps)) {
    const Term limit =
        terms_.choose(terms_.test("fp.isNegative", {value}), terms_.number(op.type, target.lowest()),
                      terms_.number(op.type, target.highest()));
    return terms_.choose(fits(op, value), defined,
                         terms_.choose(classify(ir::nan_class, value), terms_.number(op.type, 0), limit));
  }
  ir::Op via = op;
  via.type = ir::width_of(op.type) + (op.is_signed ? 0 : 1) > 32 ? Type::i64 : Type::i32;
  via.is_signed = true;
  const Term wrapped = terms_.choose(fits(via, value), to_integer(via, {}, value),
                                     terms_.constant(via.type, ir::sign_bit(via.type)));
  return terms_.choose(fits(op, value), defined, resize(wrapped, target));
}

// Z3 has let the exponent of a 64-bit integer overflow in a half. All beyond 2^17 convert as that number
// does.
Term Operations::to_float(const ir::Op& op, Term whole) {
  if (terms_.type(whole) == Type::i1) whole = resize(whole, {Type::i8, op.is_signed});
  if (op.type == Type::f16 && terms_.type(whole) == Type::i64) {
    const ir::Scalar scalar{Type::i64, op.is_signed};
    for (const ir::Real limit : {0x1p17L, op.is_signed ? -0x1p17L : 0}) {
      const Term end = terms_.number(Type::i64, limit);
      whole = terms_.choose(compare(scalar, limit > 0 ? ir::greater : ir::less, whole, end), end, whole);
    }
    whole = resize(whole, {Type::i32});
  }
  return terms_.apply(op.type,
                      fmt::format("((_ to_fp{} {}) {} {{0}})", op.is_signed ? "" : "_unsigned",
                                  format_indices(op.type), mode_of(op.rounding)),
                      {whole});
}

Term Operations::encode_float(const ir::Op& op, Behaviour behaviour, const std::vector<Term>& args) {
  const auto rounded = [&](std::string_view name) {
    constexpr std::string_view places = " {0} {1} {2}";
    return terms_.apply(
        op.type, fmt::format("({} {}{})", name, mode_of(op.rounding), places.substr(0, 4 * args.size())),
        args);
  };
  switch (op.code) {
    case Opcode::fadd: return rounded("fp.add");
    case Opcode::fsub: return rounded("fp.sub");
    case Opcode::fmul: return rounded("fp.mul");
    case Opcode::fdiv: return rounded("fp.div");
    case Opcode::fma: return rounded("fp.fma");
    case Opcode::sqrt: return rounded("fp.sqrt");
    case Opcode::fround: return round(args[0], op.rounding);
    case Opcode::fneg: return terms_.apply(op.type, "(fp.neg {0})", args);
    case Opcode::fabs: return terms_.apply(op.type, "(fp.abs {0})", args);
    case Opcode::copysign: {
      const Type word = ir::integer_type(ir::width_of(op.type));
      const Term negative = compare({word, true}, ir::less, bitcast(args[1], word), terms_.constant(word, 0));
      return terms_.apply(op.type, "(ite {1} (fp.neg (fp.abs {0})) (fp.abs {0}))", {args[0], negative});
    }
    case Opcode::fmin:
    case Opcode::fmax: return extreme(op, args[0], args[1]);
    case Opcode::fcmp: return compare({terms_.type(args[0])}, op.mask, args[0], args[1]);
    case Opcode::classify:
      if (!behaviour.has(fp_models::assumes_finite)) return classify(op.mask, args[0]);
      return terms_.choose(is_finite(args[0]), classify(op.mask, args[0]),
                           terms_.truth((op.mask & ir::normal_class) != 0));
    case Opcode::fconvert: return convert(args[0], op.type, op.rounding);
    case Opcode::int_to_float: return to_float(op, args[0]);
    case Opcode::float_to_int: return to_integer(op, behaviour, args[0]);
    default: return terms_.opaque(op.type, fmt::format("{}_{}", op.name, op.lane), args);
  }
}

}  // namespace cldrift::encoder
