// Operations as sums and formulas.
#include "symmetry/symbolic_item.h"

#include <bit>

#include <fmt/core.h>

#include "symmetry/sub_groups.h"

namespace cldrift::symmetry {
namespace {

using ir::Opcode;
using Rounded = Symbols::Rounded;

constexpr unsigned max_depth = 160;
constexpr std::size_t max_terms = 48;
constexpr std::size_t max_degree = 5;

bool is_narrow(ir::Type type) { return !ir::is_float(type) && ir::width_of(type) < 32; }

// With a larger factor it wraps round even as an address.
bool is_modest(const Sum& sum, ir::Type type) {
  const std::int64_t largest = std::int64_t{1} << (ir::width_of(type) == 64 ? 40 : 24);
  return sum.terms().size() <= max_terms && std::ranges::all_of(sum.terms(), [&](const auto& term) {
           return term.first.size() <= max_degree &&
                  std::abs(term.second) <= largest << (term.first.empty() ? 6 : 0);
         });
}

std::optional<std::int64_t> power_of_two(const Sum& sum) {
  const std::int64_t value = sum.constant().value_or(0);
  return value > 0 && std::has_single_bit(static_cast<std::uint64_t>(value)) ? std::optional(value)
                                                                             : std::nullopt;
}

ValueSet steering_in(const fp_models::Model& model) {
  const ir::Kernel& kernel = model.kernel;
  const auto closure = [&](std::vector<ValueId> work, const auto& next) {
    ValueSet reached(kernel.ops.size());
    while (!work.empty()) {
      const ValueId id = work.back();
      work.pop_back();
      if (reached[id] || ir::reads_memory(kernel[id].code)) continue;
      reached[id] = true;
      std::ranges::copy(next[id], std::back_inserter(work));
    }
    return reached;
  };
  std::vector<ValueId> seeds = kernel.placed();
  std::erase_if(seeds, [&](ValueId id) { return kernel[id].code != Opcode::query; });
  for (const ir::Loop& loop : model.flow.loops)
    std::ranges::copy(kernel.locations[loop.header].phis, std::back_inserter(seeds));
  const ValueSet counts = closure(std::exchange(seeds, {}), model.flow.users);
  for (const ValueId id : kernel.placed()) {
    const ir::Op& op = kernel[id];
    if (op.code == Opcode::offset || (op.code == Opcode::icmp && counts[id])) seeds.push_back(id);
    if (op.code == Opcode::image_read || op.code == Opcode::image_write)
      std::ranges::copy(std::span(op.args).subspan(2), std::back_inserter(seeds));
  }
  return closure(seeds, model.flow.sources);
}

}  // namespace

Stage::Stage(const fp_models::Model& staged, const ir::Question& asked, const ValueSet& may_differ)
    : model(staged),
      question(asked),
      own(beyond_widths(staged, may_differ)),
      paths(staged),
      symbols(staged.kernel, asked),
      variation{variation_of(staged, Across::launch, own), variation_of(staged, Across::group, own)},
      steers(steering_in(staged)) {
  const ir::Kernel& kernel = staged.kernel;
  for (const ValueId id : kernel.placed()) {
    const ir::Op& test = kernel[id];
    for (std::size_t side = 0; side < 2 && test.code == Opcode::icmp; ++side) {
      const ValueId other = test.args[1 - side];
      ValueId input = test.args[side];
      while (ir::resizes(kernel[input].code)) input = kernel[input].args[0];
      if (kernel[input].code == Opcode::load &&
          ir::signed_value(kernel[other].type, kernel.constant(other).value_or(1)) < (test.is_signed ? 1 : 0))
        for (const ir::ObjectId object : staged.flow.targets[kernel[input].args[0]])
          signs_tested.insert(object);
    }
  }
}

SymbolicItem::SymbolicItem(Stage& stage, Whose whose, Since since, std::vector<const ir::Loop*> turned,
                           ir::LocationId at)
    : stage_(stage),
      symbols_(stage.symbols),
      kernel_(stage.model.kernel),
      flow_(stage.model.flow),
      whose_(whose),
      since_(std::move(since)),
      turned_(std::move(turned)),
      at_(at) {}

Sum SymbolicItem::value(ValueId id) {
  if (const auto known = values_.find(id); known != values_.end()) return known->second;
  const bool is_opaque = (depth_ >= max_depth || stage_.own[id]) && flow_.home[id];
  ++depth_;
  Sum sum = is_opaque ? symbols_.add(symbol_for(id)) : compute(id);
  --depth_;
  return values_[id] = std::move(sum);
}

Sum SymbolicItem::function_of_operands(ValueId id, bool is_natural,
                                       std::function<Formula(const Sum&)> definition) {
  const ir::Op& op = kernel_[id];
  Symbol symbol{
      .name = fmt::format("{} {} {} {} {} {} {} {} {} {}", ir::name_of(op.code), static_cast<int>(op.type),
                          op.name, op.bits, op.mask, op.lane, static_cast<int>(op.rounding), op.is_signed,
                          op.saturates, op.args.empty() ? 0 : static_cast<int>(kernel_[op.args[0]].type)),
      .is_natural = is_natural,
      .is_data = true,
      .is_wide = op.type == ir::Type::i64,
      .definition = std::move(definition)};
  // Two evaluations that a platform may round differently are no function of their operands.
  const auto is_live = [&](fp_models::ChoiceId choice) { return !stage_.model.choices[choice].dormant; };
  if (std::ranges::any_of(stage_.model.choices_at[id], is_live))
    symbol.name += fmt::format(" at {}", ir::index_of(id));
  for (const ValueId arg : op.args) {
    symbol.args.push_back(value(arg));
    if (kernel_[arg].type != ir::Type::ptr) continue;
    if (flow_.targets[arg].size() != 1) return symbols_.add(symbol_for(id));
    symbol.name += fmt::format(" in {}", ir::index_of(flow_.targets[arg][0]));
  }
  return symbols_.add(std::move(symbol));
}

Sum SymbolicItem::choice(ValueId id, const std::vector<std::pair<Formula, Sum>>& arms) {
  if (std::ranges::count(arms, arms[0].second, &std::pair<Formula, Sum>::second) == std::ssize(arms))
    return arms[0].second;
  Symbol symbol = symbol_for(id);
  symbol.name += " by its arms";
  for (const ir::Loop* loop : turned_) symbol.name += fmt::format(" {}", ir::index_of(loop->header));
  symbol.is_natural = true;
  symbol.is_data = symbol.is_wide = false;
  for (const auto& [taken, sum] : arms) {
    symbol.is_wide |= symbols_.any_in(sum, &Symbol::is_wide);
    symbol.is_natural &= symbols_.is_natural(sum);
    // A negative constant may be a sentinel of an unsigned type.
    symbol.is_data |= symbols_.any_in(sum, &Symbol::is_data) || sum.constant().value_or(0) < 0;
    symbol.counts |= symbols_.any_in(sum, &Symbol::counts);
    symbol.of_any_bits |= symbols_.any_in(sum, &Symbol::of_any_bits);
    symbol.of_widened |= symbols_.any_in(sum, &Symbol::of_widened);
    symbol.hides_wrap |= has_large_factor(sum) || may_carry(sum);
  }
  if (!ir::is_float(kernel_[id].type))
    symbol.definition = [arms](const Sum& self) {
      std::vector<Formula> cases;
      cases.reserve(arms.size());
      for (const auto& [taken, sum] : arms) cases.push_back(all_of({same(self, sum), taken}));
      return any_of(cases);
    };
  return symbols_.add(std::move(symbol));
}

Sum SymbolicItem::compute(ValueId id) {
  const ir::Op& op = kernel_[id];
  if (op.code == Opcode::constant && op.type == ir::Type::ptr && !flow_.targets[id].empty())
    return flow_.offsets[id].first;
  if (op.code == Opcode::constant && !ir::is_float(op.type) && op.type != ir::Type::ptr)
    if (const std::int64_t number = ir::signed_value(op.type, op.bits);
        std::abs(number / 2) < std::int64_t{1} << 40)
      return op.type == ir::Type::i1 ? static_cast<std::int64_t>(op.bits) : number;
  if (op.code == Opcode::undefined)
    return symbols_.add(
        {.name = fmt::format("undefined {}", symbols_.count()), .is_shared = false, .is_data = true});
  if (op.code == Opcode::constant) return function_of_operands(id);
  if (const ir::Loop* loop = op.code == Opcode::phi ? flow_.loop_headed_by(flow_.home[id].value()) : nullptr)
    return carried(id, *loop);
  if (op.type == ir::Type::i1 && (op.code == Opcode::icmp || op.code == Opcode::phi))
    return choice(id, {{holds(id, true), 1}, {holds(id, false), 0}});
  if (op.code == Opcode::phi) {
    std::vector<std::pair<Formula, Sum>> arms;
    for (const auto& [taken, source] : arms_of(id)) arms.emplace_back(taken, value(source));
    return choice(id, arms);
  }
  if (op.code == Opcode::select)
    return choice(
        id, {{holds(op.args[0], true), value(op.args[1])}, {holds(op.args[0], false), value(op.args[2])}});
  if (op.code == Opcode::query) return query(id);
  if (ir::reads_memory(op.code)) return load(id);
  if (!ir::is_pure(op.code) && op.code != Opcode::image_query) return symbols_.add(symbol_for(id));
  if (op.type == ir::Type::i1 || !(ir::is_integer_arithmetic(op.code) || op.code == Opcode::offset))
    return function_of_operands(id);
  try {
    if (Sum sum = arithmetic(id); is_modest(sum, op.type)) return sum;
  } catch (const ir::CoefficientOverflow&) {
    return symbols_.add(symbol_for(id));
  }
  return function_of_operands(id);
}

Sum SymbolicItem::arithmetic(ValueId id) {
  const ir::Op& op = kernel_[id];
  const auto operand = [&](std::size_t index, bool is_signed) {
    return read_operand(id, index, is_signed, ir::resizes(op.code) ? Use::widening : Use::index);
  };
  switch (op.code) {
    case Opcode::offset: return value(op.args[0]) + as_offset(op.args[1]);
    case Opcode::add: return value(op.args[0]) + value(op.args[1]);
    case Opcode::sub: return value(op.args[0]) - value(op.args[1]);
    case Opcode::mul: return value(op.args[0]) * value(op.args[1]);
    case Opcode::zext: return zero_extension(id);
    case Opcode::sext: return operand(0, true);
    case Opcode::trunc: {
      // In `i += get_global_size(0)`, it does not matter how `i` was widened.
      const auto low_bits = [&](ValueId term) {
        const ir::Op& widened = kernel_[term];
        return value(ir::resizes(widened.code) && kernel_[widened.args[0]].type == op.type ? widened.args[0]
                                                                                           : term);
      };
      const ir::Op& source = kernel_[op.args[0]];
      Sum wide = source.code == Opcode::add && !stage_.own[op.args[0]]
                     ? low_bits(source.args[0]) + low_bits(source.args[1])
                     : value(op.args[0]);
      if (ir::width_of(op.type) <= 32) wide = symbols_.narrowed(wide);
      const bool loses_bits = !is_narrow(op.type) && symbols_.any_in(wide, [&](const Symbol& symbol) {
        return symbol.is_wide || symbol.of_widened;
      });
      return loses_bits ? function_of_operands(id) : wide;
    }
    case Opcode::sdiv:
      return symbols_.divide(operand(0, true), operand(1, true), Rounded::toward_zero).quotient;
    case Opcode::srem:
      return symbols_.divide(operand(0, true), operand(1, true), Rounded::toward_zero).remainder;
    case Opcode::udiv: return unsigned_division(id, operand(1, false)).quotient;
    case Opcode::urem: return unsigned_division(id, operand(1, false)).remainder;
    case Opcode::smin: return symbols_.least(operand(0, true), operand(1, true));
    case Opcode::smax: return symbols_.greatest(operand(0, true), operand(1, true));
    case Opcode::umin:
    case Opcode::umax: {
      const Sum a = operand(0, false);
      const Sum b = operand(1, false);
      const std::uint8_t first = op.code == Opcode::umin ? ir::less : ir::greater;
      return choice(id, {{compare_unsigned(a, first, b), a}, {compare_unsigned(a, 7 & ~first, b), b}});
    }
    default: return bitwise(id);
  }
}

Sum SymbolicItem::bitwise(ValueId id) {
  const ir::Op& op = kernel_[id];
  if (op.args.size() != 2) return function_of_operands(id, true);
  Sum a = value(op.args[0]);
  Sum b = value(op.args[1]);
  if (op.code == Opcode::shl || op.code == Opcode::lshr || op.code == Opcode::ashr) {
    const std::int64_t count = b.constant().value_or(-1);
    const Sum scale = count >= 0 && count < std::min<std::int64_t>(ir::width_of(op.type), 48)
                          ? Sum(std::int64_t{1} << count)
                          : symbols_.add({.name = fmt::format("power of two {}", ir::width_of(op.type)),
                                          .args = {b},
                                          .is_natural = true,
                                          .is_data = true,
                                          .definition = [](const Sum& self) { return below(0, self); }});
    if (op.code == Opcode::shl) return a * scale;
    return op.code == Opcode::lshr
               ? unsigned_division(id, scale).quotient
               : symbols_.divide(read_operand(id, 0, true, Use::shift), scale, Rounded::down).quotient;
  }
  const ValueId masked = op.args[a.constant() ? 1 : 0];
  if (a.constant()) std::swap(a, b);
  if (op.code == Opcode::bit_xor && b == -1) return -a - 1;
  if (op.code != Opcode::bit_and) return function_of_operands(id);
  if (const auto period = power_of_two(b + 1)) return symbols_.divide(a, *period, Rounded::down).remainder;
  if (const auto period = power_of_two(-b)) {
    // The quotient would hide that it may wrap round.
    if (has_large_factor(a) && !is_narrow(op.type)) a = reading(masked, true, Use::shift);
    return symbols_.divide(a, *period, Rounded::down).quotient * *period;
  }
  if (is_narrow(op.type)) return function_of_operands(id);
  return function_of_operands(id, symbols_.is_natural(a) || symbols_.is_natural(b), [=](const Sum& self) {
    const auto limits = [&](const Sum& mask) {
      return any_of({below(mask, 0), all_of({at_most(0, self), at_most(self, mask)})});
    };
    return all_of({limits(a), limits(b)});
  });
}

Sum SymbolicItem::query(ValueId id) {
  const ir::Op& op = kernel_[id];
  const auto what = static_cast<ir::Query>(op.mask);
  if (ir::is_of_sub_groups(what)) return symbols_.of_sub_group(what, whose_);
  const std::optional<ir::Bits> dimension =
      ir::has_dimension(what) ? kernel_.constant(op.args[0]) : std::nullopt;
  if (!dimension || *dimension > 2) {
    Symbol symbol = symbol_for(id);
    symbol.is_natural = true;
    symbol.is_data = symbol.is_wide = false;
    symbol.counts = true;
    return symbols_.add(std::move(symbol));
  }
  const auto d = static_cast<unsigned>(*dimension);
  return ir::is_id(what) ? symbols_.id(what, d, whose_) : symbols_.quantity(ir::Quantity::along(d, what));
}

// Memory that nothing writes is a function of the address.
Sum SymbolicItem::load(ValueId id) {
  const ir::Op& op = kernel_[id];
  const std::vector<ir::ObjectId>& targets = flow_.targets[op.args[0]];
  if (targets.size() != 1 || op.code == Opcode::atomic || !ir::writes_seen_by(kernel_, flow_, id).empty() ||
      !(kernel_.objects[targets[0]].is_input() || kernel_.objects[targets[0]].initial))
    return symbols_.add(symbol_for(id));
  const ir::Object& object = kernel_.objects[targets[0]];
  const std::vector<const ir::Field*> fields = ir::fields_read_by(kernel_, flow_, id, targets[0]);
  if (op.code != Opcode::load || !object.is_input() || ir::is_float(op.type) || fields.size() != 1 ||
      fields[0]->scalar.type != op.type || !ir::reads_whole_fields(kernel_, flow_, id, targets[0]))
    return function_of_operands(id);
  const ir::Scalar scalar = fields[0]->scalar;
  const Sum offset = value(op.args[0]);
  if (const std::optional<std::int64_t> known = offset.constant(); known >= 0)
    return symbols_.quantity(ir::Quantity::at({targets[0], static_cast<std::uint64_t>(*known)}, scalar));
  const ir::Range range =
      stage_.question.range(targets[0], *fields[0]).value_or(ir::Range{scalar.lowest(), scalar.highest()});
  return symbols_.add({.name = fmt::format("element {} {}", ir::index_of(targets[0]), fields[0]->offset),
                       .args = {offset},
                       .is_natural = range.low >= 0,
                       .is_data = true,
                       .is_wide = ir::width_of(op.type) == 64,
                       .of_any_bits = true,
                       .definition = [range](const Sum& self) { return within(self, range); },
                       .buffer = targets[0]});
}

Formula SymbolicItem::holds(ValueId test, bool outcome) {
  if (const auto known = tests_.find({test, outcome}); known != tests_.end()) return known->second;
  ++depth_;
  Formula formula = depth_ < max_depth && !stage_.own[test] ? decide(test, outcome) : always(true);
  --depth_;
  return tests_[{test, outcome}] = formula;
}

Formula SymbolicItem::decide(ValueId test, bool outcome) {
  const ir::Op& op = kernel_[test];
  const auto arg = [&](std::size_t index, bool wanted) { return holds(op.args[index], wanted); };
  switch (op.code) {
    case Opcode::constant: return always((op.bits != 0) == outcome);
    case Opcode::icmp: return compare(op, outcome ? op.mask : 7 & ~op.mask);
    case Opcode::bit_and:
    case Opcode::bit_or:
      return (outcome == (op.code == Opcode::bit_and) ? all_of : any_of)({arg(0, outcome), arg(1, outcome)});
    case Opcode::bit_xor:
      return any_of({all_of({arg(1, true), arg(0, !outcome)}), all_of({arg(1, false), arg(0, outcome)})});
    case Opcode::select:
      return any_of({all_of({arg(0, true), arg(1, outcome)}), all_of({arg(0, false), arg(2, outcome)})});
    default: break;
  }
  if (op.code == Opcode::phi && flow_.loop_headed_by(flow_.home[test].value()) == nullptr) {
    std::vector<Formula> ways;
    for (const auto& [taken, source] : arms_of(test)) ways.push_back(all_of({taken, holds(source, outcome)}));
    return any_of(ways);
  }
  // Of any other test, all that can help is that both work-items see the same outcome.
  if (!flow_.home[test] || !symbol_for(test).is_shared) return always(true);
  const Sum flag = symbols_.add(symbol_for(test));
  return outcome ? below(0, flag) : at_most(flag, 0);
}

}  // namespace cldrift::symmetry
