// Integers and addresses as polynomials, so that two ways to write one address are seen to be the same.
#include "bounds/relations.h"

namespace cldrift::bounds {
namespace {

using ir::Opcode;

constexpr std::size_t max_monomials = 12;

Range signed_range(Type type, const Value& value) { return values_as({type, true}, value.fact.range); }

// Whether the signed result is the true one, or the same modulo 2^64.
bool is_true_arithmetic(const ir::Op& op, Range truth) {
  return ir::width_of(op.type) == 64 || (op.must_not_wrap && op.operand_bits == 0) ||
         covers(any_fact(op.type).range, truth);
}

std::optional<Index> polynomial_of(const ir::Op& op, Type operand, std::span<const Value> args) {
  if (operand == Type::i1 || op.type == Type::i1 || args.size() > 2) return std::nullopt;
  const Index& a = *args.front().index;
  const Index& b = *args.back().index;
  const Range x = signed_range(operand, args.front());
  const Range y = signed_range(operand, args.back());
  const auto only_if = [](bool holds, const Index& index) {
    return holds ? std::optional(index) : std::nullopt;
  };
  switch (op.code) {
    case Opcode::offset:
    case Opcode::add: return only_if(is_true_arithmetic(op, {x.low + y.low, x.high + y.high}), a + b);
    case Opcode::sub: return only_if(is_true_arithmetic(op, {x.low - y.high, x.high - y.low}), a - b);
    case Opcode::mul: return only_if(is_true_arithmetic(op, times(x, y)), a * b);
    case Opcode::sext: return a;
    case Opcode::zext: return only_if(x.low >= 0, a);
    case Opcode::trunc: return only_if(covers(any_fact(op.type).range, x), a);
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<std::uint32_t> Relations::name_of(ValueId id, std::span<const Value> args) {
  const ir::Op& op = kernel_[id];
  const Envelope envelope = model_.envelope(id);
  if (!envelope.moves_only_zeros() || op.code == Opcode::call) return std::nullopt;
  std::vector<Index> indices;
  for (std::size_t i = 0; i < args.size(); ++i) {
    if (!args[i].index || ir::is_float(kernel_[op.args[i]].type)) return std::nullopt;
    indices.push_back(*args[i].index);
  }
  const Type operand = op.args.empty() ? Type::none : kernel_[op.args[0]].type;
  const std::array kind{static_cast<std::uint8_t>(op.type), static_cast<std::uint8_t>(operand), op.mask,
                        op.lane, static_cast<std::uint8_t>(op.is_signed + 2 * op.operand_bits)};
  const auto [entry, fresh] = names_.try_emplace({op.code, kind, std::move(indices)}, unknowns_);
  unknowns_ += fresh ? 1 : 0;
  return entry->second;
}

IndexPtr Relations::index_of(ValueId id, std::span<const Value> args) {
  const ir::Op& op = kernel_[id];
  const bool is_arithmetic = ir::is_integer_arithmetic(op.code) || op.code == Opcode::offset;
  if (is_arithmetic && model_.choices_at[id].empty() &&
      std::ranges::all_of(args, [](const Value& arg) { return arg.index != nullptr; })) {
    try {
      if (std::optional<Index> index = polynomial_of(op, kernel_[op.args[0]].type, args);
          index && index->terms().size() <= max_monomials)
        return std::make_shared<const Index>(std::move(*index));
    } catch (const ir::CoefficientOverflow&) {
      return nullptr;
    }
  }
  const std::optional<std::uint32_t> name = name_of(id, args);
  return name ? std::make_shared<const Index>(Index::of(*name)) : nullptr;
}

void Relations::complete(Type type, Value& value) {
  const AbstractValue& fact = value.fact;
  if (ir::is_float(type)) {
    if (fact.may_be_nonfinite() || is_empty(fact.range) || fact.polynomial || type == Type::f16)
      value.term = nullptr;
    else if (!value.term)
      value.term = terms.leaf();
    return;
  }
  const Real number = values_as({type, type != Type::i1}, fact.range).low;
  if (is_point(fact.range) && std::fabs(number) < 0x1p63L)
    value.index = std::make_shared<const Index>(static_cast<std::int64_t>(number));
  else if (!value.index)
    value.index = std::make_shared<const Index>(Index::of(unknowns_++));
}

}  // namespace cldrift::bounds
