// Integers, pointers and bit casts as terms.
#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "encoder/operations.h"
#include "ir/print.h"

namespace cldrift::encoder {
namespace {

using ir::Opcode;

const std::map<Opcode, std::string_view> bit_vector_operators{
    {Opcode::add, "bvadd"},   {Opcode::sub, "bvsub"},    {Opcode::mul, "bvmul"},
    {Opcode::udiv, "bvudiv"}, {Opcode::sdiv, "bvsdiv"},  {Opcode::urem, "bvurem"},
    {Opcode::srem, "bvsrem"}, {Opcode::shl, "bvshl"},    {Opcode::lshr, "bvlshr"},
    {Opcode::ashr, "bvashr"}, {Opcode::offset, "bvadd"}, {Opcode::bit_and, "bvand"},
    {Opcode::bit_or, "bvor"}, {Opcode::bit_xor, "bvxor"}};

}  // namespace

Term Operations::integer(Opcode code, Term a, Term b) {
  const Type type = terms_.type(a);
  if (type == Type::i1) {
    if (code == Opcode::bit_and || code == Opcode::mul) return terms_.both(a, b);
    return code == Opcode::bit_or ? terms_.either(a, b) : terms_.choose(b, terms_.negate(a), a);
  }
  const ir::Op op{code, type};
  const std::array bits{terms_[a].bits, terms_[b].bits};
  const bool divides = ir::is_integer_division(code);
  if (terms_.value(a) && terms_.value(b) && (!divides || fp_models::is_defined_division(op, bits)))
    return terms_.constant(type, fp_models::evaluate_integer(op, type, bits));
  return terms_.apply(type, fmt::format("({} {{0}} {{1}})", bit_vector_operators.at(code)), {a, b});
}

Term Operations::resize(Term value, ir::Scalar to) {
  const unsigned from = ir::width_of(terms_.type(value));
  const unsigned width = ir::width_of(to.type);
  if (from == 1)
    return terms_.choose(value, terms_.constant(to.type, to.is_signed ? ~Bits{0} : 1),
                         terms_.constant(to.type, 0));
  if (width <= from)
    return terms_.apply(to.type, fmt::format("((_ extract {} 0) {{0}})", width - 1), {value});
  return terms_.apply(to.type,
                      fmt::format("((_ {}_extend {}) {{0}})", to.is_signed ? "sign" : "zero", width - from),
                      {value});
}

// SMT-LIB has no way from a float to its bits, only back. So they are a variable whose float is the value.
Term Operations::bitcast(Term value, Type to) {
  const Type from = terms_.type(value);
  if (from == to) return value;
  if (const std::optional<Bits> known = terms_.value(value)) return terms_.constant(to, *known);
  const auto from_bits = [](Type type) { return fmt::format("((_ to_fp {}) {{0}})", format_indices(type)); };
  if (ir::is_float(to)) return terms_.apply(to, from_bits(to), {value});
  if (!ir::is_float(from)) return terms_.apply(to, "{0}", {value});
  if (terms_[value].text == from_bits(from)) return bitcast(terms_[value].args[0], to);
  const Term bits = terms_.opaque(to, "bits", {value});
  if (terms_[bits].facts.empty()) terms_.add_fact(bits, terms_.same(bitcast(bits, from), value));
  return bits;
}

Term Operations::encode_integer(const ir::Op& op, const std::vector<Term>& args) {
  const Term a = args[0];
  const Term b = args.back();
  const unsigned width = ir::width_of(op.type);
  switch (op.code) {
    case Opcode::shl:
    case Opcode::lshr:
    case Opcode::ashr:
      return integer(op.code, a, integer(Opcode::bit_and, b, terms_.constant(op.type, width - 1)));
    case Opcode::umin:
    case Opcode::umax:
    case Opcode::smin:
    case Opcode::smax: {
      const bool least = op.code == Opcode::umin || op.code == Opcode::smin;
      return terms_.choose(compare({op.type, op.code == Opcode::smin || op.code == Opcode::smax},
                                   least ? ir::less : ir::greater, a, b),
                           a, b);
    }
    case Opcode::umul_hi:
    case Opcode::smul_hi:
      return terms_.apply(
          op.type,
          fmt::format("((_ extract {0} {1}) (bvmul ((_ {2}_extend {1}) {{0}}) ((_ {2}_extend {1}) {{1}})))",
                      2 * width - 1, width, op.code == Opcode::smul_hi ? "sign" : "zero"),
          {a, b});
    case Opcode::clz:
    case Opcode::ctz:
    case Opcode::popcount: return terms_.opaque(op.type, std::string(ir::name_of(op.code)), {a});
    case Opcode::icmp: return compare({terms_.type(a), op.is_signed}, op.mask, a, b);
    case Opcode::zext:
    case Opcode::sext:
    case Opcode::trunc: return resize(a, {op.type, op.code == Opcode::sext});
    case Opcode::bitcast: return bitcast(a, op.type);
    case Opcode::select: return terms_.choose(a, args[1], b);
    default: return integer(op.code, a, b);
  }
}

Term Operations::compare(ir::Scalar scalar, std::uint8_t relations, Term left, Term right) {
  if (terms_.value(left) && terms_.value(right)) {
    const ir::Real a = scalar.value(terms_[left].bits);
    const ir::Real b = scalar.value(terms_[right].bits);
    return terms_.truth((relations & ir::relation_of(a, b)) != 0);
  }
  if (scalar.type == Type::i1)
    return compare({Type::i8, scalar.is_signed}, relations, resize(left, {Type::i8, scalar.is_signed}),
                   resize(right, {Type::i8, scalar.is_signed}));
  if ((relations & ir::unordered) != 0) return terms_.negate(compare(scalar, relations ^ 15U, left, right));
  const bool floats = ir::is_float(scalar.type);
  const std::string prefix = floats ? "fp." : (scalar.is_signed ? "bvs" : "bvu");
  const std::string or_equal = floats ? "leq" : "le";
  switch (relations) {
    case 0: return terms_.truth(false);
    case ir::equal: return floats ? terms_.test("fp.eq", {left, right}) : terms_.same(left, right);
    case ir::less: return terms_.test(prefix + "lt", {left, right});
    case ir::greater: return terms_.test(prefix + "lt", {right, left});
    case ir::less | ir::equal: return terms_.test(prefix + or_equal, {left, right});
    case ir::greater | ir::equal: return terms_.test(prefix + or_equal, {right, left});
    default:
      return terms_.either(compare(scalar, relations & ~ir::greater & 7U, left, right),
                           compare(scalar, ir::greater, left, right));
  }
}

Term Operations::within(ir::Scalar scalar, Term value, ir::Range range) {
  const auto at_most = [&](Term a, Term b) { return compare(scalar, ir::less | ir::equal, a, b); };
  return terms_.both(at_most(terms_.constant(scalar.type, scalar.bits(range.low)), value),
                     at_most(value, terms_.constant(scalar.type, scalar.bits(range.high))));
}

}  // namespace cldrift::encoder
