// A sum is only congruent to its integer. Where the size of that matters, as in a test or a quotient, it is
// read as a signed or an unsigned number. The arithmetic of ids, counters and sizes is taken not to overflow.
// That of data, and that with the factors of a hash, may be meant to.
#include <fmt/core.h>

#include "symmetry/symbolic_item.h"

namespace cldrift::symmetry {
namespace {

using ir::Opcode;
using Rounded = Symbols::Rounded;

constexpr std::int64_t largest_plain_factor = 4096;

bool is_input(const Symbol& symbol) { return symbol.quantity && symbol.quantity->place; }
// It stands for an unsigned value, whose top bit may be set.
bool may_be_large(const Symbol& symbol) { return symbol.is_natural && (symbol.is_data || is_input(symbol)); }

bool is_bare(const Sum& sum) {
  return sum.terms().size() == 1 && sum.terms().begin()->first.size() == 1 &&
         sum.terms().begin()->second == 1;
}

// Whatever its operands are, its sum is its value as a signed number.
bool fits_signed(const ir::Kernel& kernel, const ir::Op& op) {
  const std::int64_t second =
      op.args.size() == 2 ? ir::signed_value(op.type, kernel.constant(op.args[1]).value_or(0)) : 0;
  switch (op.code) {
    case Opcode::smin:
    case Opcode::smax: return true;
    case Opcode::lshr: return second % ir::width_of(op.type) > 0;
    case Opcode::bit_and:
    case Opcode::urem: return second > 0;
    case Opcode::udiv: return second > 1;
    default: return false;
  }
}

}  // namespace

bool SymbolicItem::has_large_factor(const Sum& sum) const {
  return symbols_.any_in(sum, &Symbol::hides_wrap) || std::ranges::any_of(sum.terms(), [](const auto& term) {
           return !term.first.empty() && std::abs(term.second) > largest_plain_factor;
         });
}

// Whether it adds or multiplies unsigned data alone, and so may pass the end of its type.
bool SymbolicItem::may_carry(const Sum& sum) const {
  return symbols_.is_natural(sum) && !is_bare(sum) && !symbols_.any_in(sum, &Symbol::counts) &&
         symbols_.any_in(sum, &Symbol::of_any_bits);
}

// Whether all the arithmetic from its large factors on is of a signed type, which must not overflow.
bool SymbolicItem::is_exact_product(ValueId id) {
  std::set<ValueId> seen{id};
  for (std::vector work{id}; !work.empty();) {
    const ValueId each = work.back();
    const ir::Op& op = kernel_[each];
    work.pop_back();
    const bool picks = op.code == Opcode::select ||
                       (op.code == Opcode::phi && flow_.loop_headed_by(flow_.home[each].value()) == nullptr);
    if (!op.must_not_wrap && !picks) return false;
    if (picks && std::ranges::any_of(flow_.sources[each], [&](ValueId arm) { return may_carry(value(arm)); }))
      return false;
    for (const ValueId arg : flow_.sources[each])
      if (has_large_factor(value(arg)) && seen.insert(arg).second) work.push_back(arg);
  }
  return true;
}

bool SymbolicItem::may_wrap(ValueId id, bool is_signed, Use use) {
  const Sum sum = value(id);
  const bool has_data = symbols_.any_in(sum, &Symbol::is_data);
  const bool is_size = use != Use::plain && !has_data;
  const bool is_index = symbols_.any_in(sum, &Symbol::counts) && !is_bare(sum);

  if (use == Use::widening && !is_signed) return has_data && !is_index && !symbols_.is_natural(sum);
  if (has_large_factor(sum) && (!is_signed || (use != Use::widening && !is_exact_product(id)))) return true;
  if (is_size || (is_index && use != Use::plain)) return false;
  return is_signed ? symbols_.any_in(sum, may_be_large) : !(is_bare(sum) && symbols_.is_natural(sum));
}

Sum SymbolicItem::reading(ValueId id, bool is_signed, Use use) {
  const ir::Type type = kernel_[id].type;
  if (type == ir::Type::i1)
    return choice(id, {{holds(id, true), 1}, {holds(id, false), 0}}) * (is_signed ? -1 : 1);
  Sum sum = value(id);
  const unsigned width = ir::width_of(type);
  if (const std::optional<std::int64_t> known = sum.constant();
      known && (width < 64 || is_signed || *known >= 0)) {
    const auto bits = static_cast<ir::Bits>(*known) & ir::mask_of(type);
    return is_signed ? ir::signed_value(type, bits) : static_cast<std::int64_t>(bits);
  }
  if (width < 32) {
    const std::int64_t period = std::int64_t{1} << width;
    const std::int64_t shift = is_signed ? period / 2 : 0;
    return symbols_.divide(sum + shift, period, Rounded::down).remainder - shift;
  }
  if (sum.constant() || may_wrap(id, is_signed, use)) return wrapped(sum, is_signed, width);
  return is_signed ? signed_terms(id, width) : sum;
}

Sum SymbolicItem::read_operand(ValueId id, std::size_t position, bool is_signed, Use use) {
  return reading(kernel_[id].args[position], is_signed, stage_.steers[id] ? use : Use::plain);
}

Sum SymbolicItem::wrapped(const Sum& sum, bool is_signed, unsigned width) {
  const std::int64_t least = is_signed ? INT32_MIN : 0;
  const std::int64_t most = is_signed ? INT32_MAX : UINT32_MAX;
  const bool is_element =
      width == 32 && is_signed && is_bare(sum) &&
      symbols_.any_in(sum, [](const Symbol& symbol) { return symbol.buffer && !symbol.is_wide; });
  return symbols_.add({.name = fmt::format("read as {} {}", is_signed, width),
                       .args = {sum},
                       .is_natural = !is_signed,
                       .is_data = true,
                       .is_wide = width == 64,
                       .of_any_bits = true,
                       .definition = [=](const Sum& self) {
                         if (!is_element)
                           return any_of({same(self, sum), below(sum, least), below(most, sum)});
                         return any_of({all_of({at_most(sum, most), same(self, sum)}),
                                        all_of({below(most, sum), below(self, 0),
                                                same(self, sum - (std::int64_t{1} << 32))})});
                       }});
}

// An index does not overflow, but unsigned data in it may be meant as negative. So each such term is read
// by itself.
Sum SymbolicItem::signed_terms(ValueId id, unsigned width) {
  Sum sum = value(id);
  const auto has_top_bit = [&](const Sum& part) {
    return symbols_.any_in(part, [&](const Symbol& symbol) {
      return may_be_large(symbol) && symbol.of_any_bits && (width == 32 || symbol.is_wide);
    });
  };
  const ir::Op& op = kernel_[id];
  if (!has_top_bit(sum) || (ir::width_of(op.type) == width && fits_signed(kernel_, op))) return sum;
  if (const auto known = signed_terms_.find({id, width}); known != signed_terms_.end()) return known->second;
  const auto term = [&](std::size_t position) { return signed_terms(op.args[position], width); };
  const auto of_terms = [&]() -> std::optional<Sum> {
    if (ir::resizes(op.code)) return ir::width_of(kernel_[op.args[0]].type) < width ? sum : term(0);
    if (!op.must_not_wrap && !symbols_.any_in(sum, &Symbol::counts)) return std::nullopt;
    if (op.code == Opcode::add) return term(0) + term(1);
    if (op.code == Opcode::sub) return term(0) - term(1);
    if (op.code == Opcode::mul) return term(0) * term(1);
    if (op.code == Opcode::shl && kernel_.constant(op.args[1]).value_or(32) < 32)
      return term(0) * (std::int64_t{1} << kernel_[op.args[1]].bits);
    const ir::Loop* loop = op.code == Opcode::phi ? flow_.loop_headed_by(flow_.home[id].value()) : nullptr;
    const std::vector<ValueId> starts = loop != nullptr ? incoming(id, *loop, false) : std::vector<ValueId>();
    if (starts.size() != 1 || has_top_bit(sum - value(starts[0]))) return std::nullopt;
    return sum - value(starts[0]) + signed_terms(starts[0], width);
  };
  const std::optional<Sum> read = of_terms();
  if (!read) return signed_terms_[{id, width}] = wrapped(sum, true, width);
  return signed_terms_[{id, width}] = width == 32 ? symbols_.narrowed(*read) : *read;
}

// What has wrapped below zero becomes large, and a carry is lost.
Sum SymbolicItem::zero_extension(ValueId id) {
  Sum sum = read_operand(id, 0, false, Use::widening);
  if (ir::width_of(kernel_[kernel_[id].args[0]].type) < 32) return sum;
  if (has_large_factor(sum) || may_carry(sum)) return symbols_.widened(sum, true);
  return is_size(sum) ? sum : symbols_.widened(sum, false);
}

// An offset that has wrapped below zero is out of bounds, unless another wide term makes up for it.
Sum SymbolicItem::as_offset(ValueId id) {
  const Sum sum = value(id);
  const Sum plain = symbols_.narrowed(sum);
  const auto may_make_up = [](const Symbol& symbol) {
    return symbol.of_widened || (symbol.is_wide && symbol.is_data);
  };
  return symbols_.any_in(plain, may_make_up) ? sum : plain;
}

// Sizes are not negative, unless the kernel itself asks whether they are.
bool SymbolicItem::is_size(const Sum& sum) const {
  const auto is_open = [&](const Symbol& symbol) {
    return !symbol.is_natural &&
           (!is_input(symbol) || stage_.signs_tested.contains(symbol.quantity->place->object));
  };
  return std::ranges::all_of(sum.terms(), [](const auto& term) { return term.second > 0; }) &&
         (symbols_.is_natural(sum) || (symbols_.is_shared(sum) && !symbols_.any_in(sum, is_open)));
}

// A dividend that has wrapped below zero is large, and then only the size of the remainder is known.
Symbols::Division SymbolicItem::unsigned_division(ValueId id, const Sum& divisor) {
  const Sum dividend = read_operand(id, 0, false, Use::shift);
  Symbols::Division plain = symbols_.divide(dividend, divisor, Rounded::down);
  if (is_size(dividend)) return plain;
  const auto part = [&](const char* name, const Sum& usual,
                        const std::function<Formula(const Sum&)>& otherwise) {
    return symbols_.add({.name = fmt::format("{} {}", name, ir::width_of(kernel_[id].type)),
                         .args = {dividend, divisor},
                         .is_natural = true,
                         .is_data = symbols_.any_in(dividend, &Symbol::is_data),
                         .definition = [=](const Sum& self) {
                           return any_of({all_of({at_most(0, dividend), same(self, usual)}),
                                          all_of({below(dividend, 0), otherwise(self)})});
                         }});
  };
  return {part("unsigned quotient", plain.quotient, [](const Sum&) { return always(true); }),
          part("unsigned remainder", plain.remainder,
               [=](const Sum& self) { return any_of({below(self, divisor), below(divisor, 0)}); })};
}

Formula SymbolicItem::compare(const ir::Op& op, std::uint8_t relations) {
  const ValueId left = op.args[0];
  const ValueId right = op.args[1];
  if (kernel_[left].type == ir::Type::ptr) {
    const bool is_one_object = flow_.targets[left].size() == 1 && flow_.targets[left] == flow_.targets[right];
    return is_one_object ? related(value(left), relations, value(right)) : always(true);
  }
  // Against a size, all that has wrapped below zero is large at any width.
  const bool is_equality = ((relations & ir::less) != 0) == ((relations & ir::greater) != 0);
  const auto held_against = [&](const Sum& sum, const Sum& other) {
    const bool is_plain = !op.is_signed && !is_equality && is_bare(sum) && is_size(other) &&
                          !symbols_.any_in(sum, &Symbol::is_data) &&
                          !symbols_.any_in(other, &Symbol::of_widened);
    return is_plain ? symbols_.narrowed(sum) : sum;
  };
  const std::array sums{value(left), value(right)};
  const auto either_has = [&](const std::function<bool(const Symbol&)>& test) {
    return symbols_.any_in(sums[0], test) || symbols_.any_in(sums[1], test);
  };
  const auto is_small = [](const Sum& sum) { return sum.constant().value_or(2) <= 1; };
  if (either_has(&Symbol::doubles) && std::ranges::any_of(sums, is_small)) return always(true);
  // A sum that is held against one of its own unsigned terms is tested for a carry.
  const bool tests_carry = std::ranges::any_of(sums[0].unknowns(), [&](Atom atom) {
    return may_be_large(symbols_[atom]) && sums[0].coefficient({atom}) == 1 &&
           sums[1].coefficient({atom}) == 1 && (is_bare(sums[0]) || is_bare(sums[1]));
  });
  // An index that equals data, or a sentinel, may have any bits.
  const bool is_about_index =
      either_has(&Symbol::counts) && !tests_carry && !(is_equality && either_has(&Symbol::is_data));
  const bool is_signed = is_equality ? !either_has(may_be_large) || is_about_index : op.is_signed;
  const Use use = is_about_index ? Use::index : Use::plain;
  const Sum a = held_against(reading(left, is_signed, use), sums[1]);
  const Sum b = held_against(reading(right, is_signed, use), sums[0]);
  if (is_signed) return related(a, relations, b);
  const auto is_huge = [](const Sum& sum) { return sum.constant().value_or(0) > INT32_MAX; };
  if ((is_huge(a) && !symbols_.is_natural(b)) || (is_huge(b) && !symbols_.is_natural(a))) return always(true);
  // An index below zero equals data whose top bit is set.
  if (is_equality && !(symbols_.is_natural(a) && symbols_.is_natural(b)))
    return any_of({related(a, relations, b), below(a, 0), below(b, 0)});
  return compare_unsigned(a, relations, b);
}

// What has wrapped below zero is above every size.
Formula SymbolicItem::compare_unsigned(const Sum& a, std::uint8_t relations, const Sum& b) {
  const auto is_small = [&](const Sum& sum) {
    return symbols_.is_natural(sum) ? always(true) : at_most(0, sum);
  };
  const auto has_wrapped = [&](const Sum& sum) { return is_size(sum) ? always(false) : below(sum, 0); };
  const auto may_stand = [&](const Sum& other, std::uint8_t relation) {
    return always((relations & relation) != 0 || symbols_.any_in(other, &Symbol::is_data));
  };
  return any_of({all_of({is_small(a), is_small(b), related(a, relations, b)}),
                 all_of({has_wrapped(a), has_wrapped(b), related(a, relations, b)}),
                 all_of({is_small(a), has_wrapped(b), may_stand(a, ir::less)}),
                 all_of({has_wrapped(a), is_small(b), may_stand(b, ir::greater)})});
}

}  // namespace cldrift::symmetry
