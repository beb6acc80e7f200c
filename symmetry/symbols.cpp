#include "symmetry/symbols.h"

#include <cmath>

#include <fmt/core.h>

#include "symmetry/sub_groups.h"

namespace cldrift::symmetry {
namespace {

using ir::Quantity;
using ir::Query;

constexpr ir::Real modest = 0x1p30L;
constexpr std::string_view widened_name = "widened";

bool tells_groups(const ir::Op& op) {
  const auto what = static_cast<Query>(op.mask);
  return ir::synchronises(op.code) || (op.code == ir::Opcode::query && what != Query::global_id &&
                                       what != Query::global_size && what != Query::global_offset);
}

}  // namespace

bool uses_local_memory(const ir::Kernel& kernel) {
  return std::ranges::any_of(kernel.ops, [&](const ir::Op& op) {
    const ir::ObjectId object = ir::object_at(op.bits);
    return op.code == ir::Opcode::constant && op.type == ir::Type::ptr &&
           ir::index_of(object) < kernel.objects.size() && kernel.objects[object].space == ir::Space::local;
  });
}

Formula within(const Sum& sum, ir::Range range) {
  const auto whole = [](ir::Real end) { return static_cast<std::int64_t>(end); };
  return all_of({std::fabs(range.low) < modest ? at_most(whole(range.low), sum) : always(true),
                 std::fabs(range.high) < modest ? at_most(sum, whole(range.high)) : always(true)});
}

Symbols::Symbols(const ir::Kernel& kernel, const ir::Question& question)
    : supposed(&question),
      sees_groups(std::ranges::any_of(kernel.ops, tells_groups) || uses_local_memory(kernel)),
      question_(question),
      widths_(sub_group_widths(kernel)) {}

Sum Symbols::add(Symbol symbol) {
  const auto [entry, fresh] = known_.try_emplace({symbol.name, symbol.args});
  if (!fresh) return Sum::of(entry->second);
  for (const Sum& arg : symbol.args) {
    for (const Atom atom : arg.unknowns()) {
      symbol.is_shared &= symbols_[atom].is_shared;
      symbol.counts |= !symbol.is_data && symbols_[atom].counts;
      symbol.is_wide |= symbol.is_data && !symbol.buffer && symbols_[atom].is_wide;
      symbol.of_any_bits |= symbols_[atom].of_any_bits;
      symbol.of_widened |= !symbol.buffer && symbols_[atom].of_widened;
      symbol.probes.insert(symbols_[atom].probes.begin(), symbols_[atom].probes.end());
    }
  }
  return Sum::of(entry->second = symbols_.add(std::move(symbol)));
}

bool Symbols::any_in(const Sum& sum, const std::function<bool(const Symbol&)>& test) const {
  return std::ranges::any_of(sum.unknowns(), [&](Atom atom) { return test(symbols_[atom]); });
}

bool Symbols::is_natural(const Sum& sum) const {
  return std::ranges::all_of(sum.terms(), [](const auto& term) { return term.second > 0; }) &&
         !any_in(sum, [](const Symbol& symbol) { return !symbol.is_natural; });
}

bool Symbols::is_shared(const Sum& sum) const {
  return !any_in(sum, [](const Symbol& symbol) { return !symbol.is_shared; });
}

std::optional<std::int64_t> Symbols::fixed_value(const Quantity& quantity) const {
  if (quantity.place) {
    const std::optional<ir::Range> range = question_.range_at(*quantity.place);
    const bool is_fixed = range && range->low == range->high && std::fabs(range->low) < modest;
    return is_fixed ? std::optional(static_cast<std::int64_t>(range->low)) : std::nullopt;
  }
  const unsigned d = quantity.dimension;
  std::optional<std::int64_t> local;
  std::optional<std::int64_t> global;
  if (question_.local_size) local = (*question_.local_size)[d];
  if (question_.global_size)
    global = (*question_.global_size)[d];
  else if (!question_.varies[d])
    global = local.value_or(1);
  if (global == 1) local = 1;
  switch (quantity.query) {
    case Query::global_size: return global;
    case Query::local_size: return local;
    case Query::num_groups: return global && local ? std::optional(*global / *local) : std::nullopt;
    default:
      return question_.global_size && !question_.relates_offset(d) ? std::optional<std::int64_t>(0)
                                                                   : std::nullopt;
  }
}

Sum Symbols::quantity(const Quantity& quantity) {
  if (const std::optional<std::int64_t> value = fixed_value(quantity)) return *value;
  return add(
      {.name = quantity.place
                   ? fmt::format("input {} {}", ir::index_of(quantity.place->object), quantity.place->offset)
                   : fmt::format("launch {} {}", static_cast<int>(quantity.query), quantity.dimension),
       .is_natural = !quantity.is_signed,
       .counts = !quantity.place,
       .is_wide = quantity.place && quantity.type == ir::Type::i64,
       .quantity = quantity});
}

// It is not kept, since it follows what is supposed.
Formula Symbols::limits_of(const Quantity& quantity, const Sum& self) {
  const unsigned d = quantity.dimension;
  if (!quantity.place) {
    const bool ties = sees_groups && quantity.query != Query::global_offset;
    return all_of(
        {at_most(quantity.query == Query::global_offset ? 0 : 1, self),
         ties ? same(along(d, Query::global_size), along(d, Query::num_groups) * along(d, Query::local_size))
              : always(true)});
  }
  const ir::Scalar scalar = quantity.scalar();
  std::vector<Formula> limits{within(
      self, supposed->range_at(*quantity.place).value_or(ir::Range{scalar.lowest(), scalar.highest()}))};
  for (const ir::Real value : supposed->left_out_at(*quantity.place))
    if (std::fabs(value) < modest) limits.push_back(unlike(self, static_cast<std::int64_t>(value)));
  return all_of(limits);
}

Sum Symbols::id(Query what, unsigned dimension, Whose whose) {
  const Query size = what == Query::global_id
                         ? Query::global_size
                         : (what == Query::local_id ? Query::local_size : Query::num_groups);
  const Sum count = along(dimension, size);
  Sum first = what == Query::global_id ? along(dimension, Query::global_offset) : Sum();
  if (count == 1) return first;
  const bool is_shared = what == Query::group_id && whose.same_group;
  const auto define = [=, this](const Sum& self) {
    Formula range = all_of({at_most(first, self), below(self, first + count)});
    if (what != Query::global_id || !sees_groups) return range;
    return all_of(
        {range,
         same(self, first + id(Query::group_id, dimension, whose) * along(dimension, Query::local_size) +
                        id(Query::local_id, dimension, whose))});
  };
  return add({.name = fmt::format("id {} {} {} {}", static_cast<int>(what), dimension,
                                  is_shared ? 2 : whose.side, whose.same_group),
              .is_shared = is_shared,
              .is_natural = true,
              .counts = true,
              .is_wide = count.constant() > INT32_MAX,
              .definition = define,
              .limit = Quantity::along(dimension, size)});
}

// Sub-groups are runs of consecutive work-items. In a group that is shorter than one run, the largest size
// may be that of the run or of the group.
Formula Symbols::at_width(Query what, Whose whose, const Sum& self, std::int64_t width) {
  Sum size = 1;
  Sum place;
  for (unsigned d = 0; d < 3; ++d) {
    place = place + id(Query::local_id, d, whose) * size;
    size = size * along(d, Query::local_size);
  }
  if (what == Query::max_sub_group_size)
    return any_of({same(self, width), all_of({same(self, size), below(size, width)})});
  if (what == Query::num_sub_groups)
    return all_of({below((self - 1) * width, size), at_most(size, self * width)});
  const Sum first = of_sub_group(Query::sub_group_id, whose) * width;
  if (what == Query::sub_group_id) return all_of({at_most(first, place), below(place, first + width)});
  if (what == Query::sub_group_local_id) return same(self, place - first);
  return any_of({all_of({same(self, width), at_most(first + width, size)}),
                 all_of({same(self, size - first), below(size, first + width)})});
}

// One width holds for the whole launch. With a case for each, the facts stay linear.
Sum Symbols::of_sub_group(Query what, Whose whose) {
  const bool is_shared = what == Query::max_sub_group_size || what == Query::num_sub_groups;
  const auto define = [=, this](const Sum& self) {
    const Sum chosen = add({.name = "sub-group width", .is_natural = true, .counts = true});
    std::vector<Formula> cases;
    cases.reserve(widths_.size());
    for (const std::int64_t width : widths_)
      cases.push_back(all_of({same(chosen, width), at_width(what, whose, self, width)}));
    return any_of(cases);
  };
  return add({.name = fmt::format("sub-group {} {} {}", static_cast<int>(what), is_shared ? 2 : whose.side,
                                  is_shared || whose.same_group),
              .is_shared = is_shared,
              .is_natural = true,
              .counts = true,
              .definition = define});
}

std::optional<ir::Polynomial<Quantity>> Symbols::named(const Sum& sum) const {
  using Named = ir::Polynomial<Quantity>;
  if (any_in(sum, [](const Symbol& symbol) { return !symbol.quantity; })) return std::nullopt;
  return sum.with<Named>([&](Atom atom) { return Named::of(symbols_[atom].quantity.value()); });
}

// A division by zero breaks a ground rule. An unsigned divisor that has wrapped below zero tells nothing.
Symbols::Division Symbols::divide(const Sum& dividend, const Sum& divisor, Rounded rounded) {
  if (divisor != 0)
    if (const Sum whole = quotient(dividend, divisor); whole * divisor == dividend) return {whole, 0};
  const bool is_plain = is_natural(dividend);
  const auto define = [=](const Sum& self) {
    const Sum rest = dividend - self * divisor;
    const Formula is_up = rounded == Rounded::down || is_plain ? always(false) : below(dividend, 0);
    const Formula is_down = rounded == Rounded::down || is_plain ? always(true) : at_most(0, dividend);
    const auto sized = [&](const Sum& size) {
      return all_of({below(0, size), any_of({all_of({is_down, at_most(0, rest), below(rest, size)}),
                                             all_of({is_up, at_most(rest, 0), below(-size, rest)})})});
    };
    return any_of({sized(divisor), rounded == Rounded::down ? below(divisor, 0) : sized(-divisor)});
  };
  const Sum whole =
      add({.name = rounded == Rounded::down || (is_plain && is_natural(divisor)) ? "floor" : "quotient",
           .args = {dividend, divisor},
           .is_natural = is_plain && (rounded == Rounded::down || is_natural(divisor)),
           .is_data = any_in(dividend, &Symbol::is_data),
           .definition = define});
  return {whole, dividend - whole * divisor};
}

Sum Symbols::widened(const Sum& sum, bool may_carry) {
  return add({.name = fmt::format("{} {}", widened_name, may_carry),
              .args = {sum},
              .is_natural = true,
              .is_data = any_in(sum, &Symbol::is_data),
              .counts = any_in(sum, &Symbol::counts),
              .doubles = any_in(sum, &Symbol::doubles),
              .of_widened = true,
              .definition = [=](const Sum& self) {
                return any_of({same(self, sum), all_of({below(sum, 0), below(INT32_MAX, self)}),
                               may_carry ? below(UINT32_MAX, sum) : always(false)});
              }});
}

Sum Symbols::narrowed(const Sum& sum) const {
  return sum.with<Sum>([&](Atom atom) {
    return symbols_[atom].name.starts_with(widened_name) ? symbols_[atom].args[0] : Sum::of(atom);
  });
}

Sum Symbols::least(const Sum& a, const Sum& b) {
  if (const std::optional<std::int64_t> ahead = (a - b).constant()) return *ahead < 0 ? a : b;
  return add({.name = "least",
              .args = {std::min(a, b), std::max(a, b)},
              .is_natural = is_natural(a) && is_natural(b),
              .is_data = any_in(a, &Symbol::is_data) || any_in(b, &Symbol::is_data),
              .definition = [=](const Sum& self) {
                return all_of({at_most(self, a), at_most(self, b), any_of({same(self, a), same(self, b)})});
              }});
}

Formula Symbols::two_work_items(bool same_group) {
  const Query apart = same_group ? Query::local_id : (sees_groups ? Query::group_id : Query::global_id);
  std::vector<Formula> ways;
  for (unsigned d = 0; d < 3; ++d) {
    const auto ahead = [&](Query what) {
      return id(what, d, {0, same_group}) - id(what, d, {1, same_group});
    };
    // In two groups, that also tells the global ids apart. Saying so spares the solver a product.
    const Query also = apart == Query::group_id && ahead(apart) != 0 ? Query::global_id : apart;
    for (const int sign : {1, -1})
      ways.push_back(all_of({below(0, ahead(apart) * sign), below(0, ahead(also) * sign)}));
  }
  return any_of(ways);
}

// A size is a multiple of the local one so that it fills the last group, which takes an offset of zero.
Formula Symbols::facts() {
  const auto sum_of = [&](const ir::Polynomial<Quantity>& named) {
    return named.with<Sum>([&](const Quantity& each) { return quantity(each); });
  };
  std::vector<Formula> all;
  for (const ir::LaunchRelation& relation : supposed->launch_relations) {
    const Sum difference = sum_of(relation.difference);
    if (!relation.modulus) {
      all.push_back(related(difference, relation.relations, 0));
      continue;
    }
    const Sum modulus = sum_of(*relation.modulus);
    all.push_back(same(difference, modulus * add({.name = "multiple", .args = {difference, modulus}})));
    for (const Quantity& each : relation.modulus->unknowns())
      if (!each.place && each.query == Query::local_size && !question_.relates_offset(each.dimension))
        all.push_back(same(along(each.dimension, Query::global_offset), 0));
  }
  for (const auto& [places, scalars, relations] : supposed->constraints)
    if (!ir::is_float(scalars[0].type) && !ir::is_float(scalars[1].type))
      all.push_back(related(quantity(Quantity::at(places[0], scalars[0])), relations,
                            quantity(Quantity::at(places[1], scalars[1]))));
  return all_of(all);
}

Formula Symbols::definition(Atom atom) {
  const Sum self = Sum::of(atom);
  if (const std::optional<Quantity> own = symbols_[atom].quantity) return limits_of(*own, self);
  if (const auto found = definitions_.find(atom); found != definitions_.end()) return found->second;
  // A copy, since defining adds symbols.
  const std::function<Formula(const Sum&)> define = symbols_[atom].definition;
  const Formula sign = symbols_[atom].is_natural ? at_most(0, self) : always(true);
  return definitions_[atom] = all_of({sign, define ? define(self) : always(true)});
}

// A function gives equal values for equal arguments. The elements of a buffer may be known to do more.
Formula Symbols::relation(Atom earlier, Atom later) {
  const Symbol& a = symbols_[earlier];
  const Symbol& b = symbols_[later];
  if (a.args.empty() || a.args.size() != b.args.size() || a.name != b.name) return nullptr;
  const Sum first = Sum::of(earlier);
  const Sum second = Sum::of(later);
  std::vector<Formula> equal{same(first, second)};
  std::vector<Formula> cases;
  for (std::size_t i = 0; i < a.args.size(); ++i) {
    equal.push_back(same(a.args[i], b.args[i]));
    cases.push_back(unlike(a.args[i], b.args[i]));
  }
  const ir::Shape shape = a.buffer ? supposed->shape(*a.buffer) : ir::Shape::any;
  if (shape == ir::Shape::distinct) cases = {all_of({cases[0], unlike(first, second)})};
  if (shape == ir::Shape::increasing)
    cases = {all_of({below(a.args[0], b.args[0]), at_most(first, second)}),
             all_of({below(b.args[0], a.args[0]), at_most(second, first)})};
  cases.push_back(all_of(equal));
  return any_of(cases);
}

}  // namespace cldrift::symmetry
