#include "encoder/reals.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include <fmt/format.h>

namespace cldrift::encoder {
namespace {

using ir::LocationId;
using ir::Opcode;
using ir::Real;
using ir::Type;
using ir::ValueId;

constexpr std::size_t max_way = 48;
constexpr Real largest_limit = 0x1p64L;

// Short numbers keep the solvers' arithmetic cheap.
Real shortened(Real value, int direction) {
  if (value == 0) return 0;
  const Real unit = std::ldexp(1.0L, std::max(std::ilogb(value) - 30, -160));
  return (direction > 0 ? std::ceil(value / unit) : std::floor(value / unit)) * unit;
}

std::string within(const std::string& term, ir::Range range) {
  const auto limit = [&](Real end, int direction) {
    return std::fabs(end) > largest_limit ? std::string("true")
                                          : fmt::format("({} {} {})", direction > 0 ? "<=" : ">=", term,
                                                        Reals::number(shortened(end, direction)));
  };
  return fmt::format("(and {} {})", limit(range.low, -1), limit(range.high, 1));
}

std::string compared(const std::string& sum, std::uint8_t relations) {
  return fmt::format("(or false{}{}{})", (relations & ir::less) != 0 ? fmt::format(" (< {} 0.0)", sum) : "",
                     (relations & ir::equal) != 0 ? fmt::format(" (= {} 0.0)", sum) : "",
                     (relations & ir::greater) != 0 ? fmt::format(" (> {} 0.0)", sum) : "");
}

// An input as a place within an element, and the index of that: an operation, or a number.
struct Element {
  ir::Place place;
  std::string index;
};

std::optional<Element> element_read_by(const RealProblem& problem, ValueId load) {
  const ir::Kernel& kernel = problem.model.kernel;
  if (kernel[load].code != Opcode::load || !problem.exposure.earlier_writes[load].empty())
    return std::nullopt;
  ValueId pointer = kernel[load].args[0];
  std::optional<ValueId> bytes;
  ir::Bits offset = 0;
  for (; kernel[pointer].code == Opcode::offset; pointer = kernel[pointer].args[0]) {
    const ValueId step = kernel[pointer].args[1];
    offset += kernel.constant(step).value_or(0);
    if (!kernel.constant(step) && std::exchange(bytes, step)) return std::nullopt;
  }
  if (!kernel.constant(pointer) || problem.model.flow.targets[pointer].size() != 1) return std::nullopt;
  const ir::ObjectId object = problem.model.flow.targets[pointer][0];
  const ir::Layout& layout = kernel.objects[object].layout;
  offset += kernel[pointer].bits - ir::address_of(object);
  const ir::Field* field = offset < 1U << 30 ? layout.field_at(offset) : nullptr;
  if (field == nullptr || field->offset != offset % layout.size || field->scalar.type != kernel[load].type ||
      problem.model.carried_gaps.contains(object))
    return std::nullopt;
  Element element{{object, offset % layout.size}, fmt::format("{}", offset / layout.size)};
  if (!bytes) return element;
  const ir::Op& product = kernel[*bytes];
  if (product.code != Opcode::mul || kernel.constant(product.args[1]) != layout.size) return std::nullopt;
  const RealFact& index = problem.facts[product.args[0]];
  element.index += fmt::format("_{}", ir::index_of(index.number));
  return index.gap == 0 ? std::optional(element) : std::nullopt;
}

}  // namespace

std::string Reals::number(Real value) {
  if (value < 0) return fmt::format("(- {})", number(-value));
  int shift = 0;
  for (; value != std::floor(value); value *= 2) ++shift;
  return shift == 0 ? fmt::format("{:.0f}.0", std::fabs(value))
                    : fmt::format("(/ {:.0f}.0 {:.0f}.0)", value, std::ldexp(1.0L, shift));
}

Reals::Reals(const RealProblem& problem, Slice slice)
    : problem_(problem), kernel_(problem.model.kernel), slice_(std::move(slice)) {
  find_way();
  collect(slice_.roots, defined_, known_);
  take_in_guards();
  for (unsigned run = 0; run < slice_.runs; ++run) {
    require("true", passes(slice_.site, run));
    for (const LocationId at : way_) follow(at, run);
    for (const ValueId id : known_) describe(id, run);
  }
  relate_inputs();
}

// The nearest locations before the site, by edges that do not lead back.
void Reals::find_way() {
  const ir::Flow& flow = problem_.model.flow;
  std::set<LocationId> before{slice_.site};
  for (auto at = std::ranges::find(flow.order.rbegin(), flow.order.rend(), slice_.site);
       at != flow.order.rend() && way_.size() < max_way; ++at) {
    if (!before.contains(*at)) continue;
    way_.push_back(*at);
    before.insert(flow.predecessors[*at].begin(), flow.predecessors[*at].end());
  }
}

bool Reals::can_define(ValueId id) const {
  const std::optional<LocationId> home = problem_.model.flow.home[id];
  if (!home || !has_definition(problem_.model, id)) return false;
  return kernel_[id].code != Opcode::phi ||
         (problem_.model.flow.loop_headed_by(*home) == nullptr && std::ranges::count(way_, *home) != 0);
}

void Reals::collect(std::span<const ValueId> roots, std::set<ValueId>& opened, std::set<ValueId>& all) {
  std::deque<std::pair<ValueId, unsigned>> work;
  for (const ValueId root : roots) work.emplace_back(root, 0);
  for (std::set<ValueId> seen; !work.empty();) {
    const auto [id, depth] = work.front();
    work.pop_front();
    if (ir::is_immediate(kernel_[id].code) || !seen.insert(id).second) continue;
    all.insert(id);
    if (!can_define(id)) continue;
    const bool rounds = ir::is_float_arithmetic(kernel_[id].code) && !ir::is_exact(kernel_[id].code) &&
                        kernel_[id].code != Opcode::fconvert &&
                        !fp_models::calls(kernel_[id], fp_models::selects);
    if (rounds && depth == slice_.depth) {
      is_whole_ = false;
      continue;
    }
    opened.insert(id);
    for (const ValueId source : problem_.model.flow.sources[id])
      rounds ? work.emplace_back(source, depth + 1) : work.emplace_front(source, depth);
  }
}

// A guard counts if it says something of a value in the slice.
void Reals::take_in_guards() {
  std::set<ValueId> numbers;
  for (const ValueId id : known_) numbers.insert(problem_.facts[id].number);
  for (const LocationId at : way_) {
    for (const ir::Edge& edge : kernel_.locations[at].edges) {
      if (!edge.guard || at == slice_.site) continue;
      std::set<ValueId> opened;
      std::set<ValueId> all;
      collect({&*edge.guard, 1}, opened, all);
      if (std::ranges::none_of(all, [&](ValueId id) { return numbers.contains(problem_.facts[id].number); }))
        continue;
      defined_.merge(opened);
      known_.merge(all);
    }
  }
}

void Reals::declare(const std::string& name, std::string_view sort) {
  if (declared_.insert(name).second) declarations_ += fmt::format("(declare-const {} {})\n", name, sort);
}

void Reals::require(const std::string& premise, const std::string& fact) {
  assertions_ += premise == "true" ? fmt::format("(assert {})\n", fact)
                                   : fmt::format("(assert (=> {} {}))\n", premise, fact);
}

std::string Reals::fresh(std::string_view sort) {
  std::string name = fmt::format("x{}", declared_.size());
  declare(name, sort);
  return name;
}

std::string Reals::name_of(char kind, ValueId id, unsigned run) const {
  return fmt::format("{}{}_{}", kind, ir::index_of(problem_.facts[id].number), run_of(id, run));
}

std::string Reals::value(ValueId id, unsigned run) {
  const ir::Op& op = kernel_[id];
  const std::string_view sort = op.type == Type::i1 ? "Bool" : "Real";
  if (op.code == Opcode::undefined) return fresh(sort);
  if (op.code != Opcode::constant) {
    std::string name = name_of('v', id, run);
    declare(name, sort);
    return name;
  }
  if (op.type == Type::i1) return op.bits != 0 ? "true" : "false";
  const Real written = ir::Scalar{op.type, true}.value(op.bits);
  const Real narrow = op.type == Type::f64 && problem_.model.leeway[id].narrows
                          ? ir::rounded_value(Type::f32, written)
                          : written;
  if (!std::isfinite(narrow)) return fresh();
  if (narrow == written) return number(written);
  std::string either = fresh();
  require("true", fmt::format("(or (= {0} {1}) (= {0} {2}))", either, number(written), number(narrow)));
  return either;
}

std::string Reals::is_finite(ValueId id, unsigned run) {
  const ir::Op& op = kernel_[id];
  if (!ir::is_float(op.type)) return "true";
  if (op.code == Opcode::undefined) return fresh("Bool");
  if (op.code == Opcode::constant)
    return ir::is_finite(op.type, op.bits) &&
                   std::fabs(ir::float_value(op.type, op.bits)) <= ir::largest_finite(Type::f32)
               ? "true"
               : fresh("Bool");
  const RealFact& fact = problem_.facts[id];
  if (!fact.nan && fact.range.low > -ir::infinity && fact.range.high < ir::infinity) return "true";
  std::string name = name_of('f', id, run);
  declare(name, "Bool");
  return name;
}

std::string Reals::passes(LocationId at, unsigned run) {
  std::string name = fmt::format("at{}_{}", ir::index_of(at), run);
  declare(name, "Bool");
  return name;
}

void Reals::describe(ValueId id, unsigned run) {
  const RealFact& fact = problem_.facts[id];
  const Type type = kernel_[id].type;
  const LocationId home = problem_.model.flow.home[id].value();
  // The operands of what was computed were computed too, on the way or before it.
  const std::string here = passes(home, run);
  if (defined_.contains(id) && kernel_[id].code != Opcode::phi) {
    for (const ValueId arg : kernel_[id].args)
      if (const std::optional<LocationId> from = problem_.model.flow.home[arg]; from && from != home)
        require(here, passes(*from, run));
    if (run_of(id, run) == run) require(here, definition(id, run));
  }
  if (fact.range.low > fact.range.high && !fact.nan) return require(here, "false");
  if (type == Type::i1 && fact.range.low == fact.range.high)
    require(here, fmt::format("(= {} {})", value(id, run), fact.range.low != 0 ? "true" : "false"));
  if (!ir::is_float(type) || fact.range.low > fact.range.high) return;
  require(fmt::format("(and {} {})", here, is_finite(id, run)), within(value(id, run), fact.range));
  if (run == 1 && fact.gap > 0 && is_finite(id, run) == "true")
    require(fmt::format("(and {} {})", passes(home, 0), here),
            within(fmt::format("(- {} {})", value(id, 0), value(id, 1)), {-fact.gap, fact.gap}));
}

void Reals::follow(LocationId at, unsigned run) {
  const ir::Flow& flow = problem_.model.flow;
  if (at == ir::Kernel::entry) return;
  const ir::Loop* loop = flow.loop_headed_by(at);
  std::vector<std::string> edges_in;
  for (const LocationId from : std::set(flow.predecessors[at].begin(), flow.predecessors[at].end())) {
    if (loop != nullptr && loop->contains[from]) continue;
    std::string reached = passes(from, run);
    for (const ir::Edge& edge : kernel_.locations[from].edges) {
      const std::string guard = edge.guard ? value(*edge.guard, run) : "true";
      std::string taken = fmt::format("{} {}", reached, guard);
      reached += fmt::format(" (not {})", guard);
      if (edge.target != at) continue;
      for (std::size_t i = 0; i < edge.values.size(); ++i) {
        const ValueId phi = kernel_.locations[at].phis[i];
        const ValueId source = edge.values[i];
        if (!defined_.contains(phi)) continue;
        if (flow.home[source]) taken += " " + passes(*flow.home[source], run);
        taken += fmt::format(" (=> {} (and {} (= {} {})))", is_finite(source, run), is_finite(phi, run),
                             value(phi, run), value(source, run));
      }
      edges_in.push_back(fmt::format("(and {})", taken));
    }
  }
  require(passes(at, run), fmt::format("(or false {})", fmt::join(edges_in, " ")));
}

// What the user has stated of the elements at one index holds at each index that is read.
void Reals::relate_inputs() {
  const ir::Question& question = problem_.question;
  if (question.element_relations.empty() && question.constraints.empty()) return;
  const auto input = [&](ir::Place place, const std::string& index) {
    const ir::Object& object = kernel_.objects[place.object];
    std::string name =
        fmt::format("in{}_{}_{}", ir::index_of(place.object), place.offset % object.layout.size,
                    object.role == ir::Role::value ? "0" : index);
    if (declared_.contains(name)) return name;
    declare(name, "Real");
    if (const std::optional<ir::Range> range =
            question.range(place.object, *object.layout.field_at(place.offset)))
      require("true", within(name, *range));
    return name;
  };
  std::set<std::string> indices;
  for (const ValueId id : known_) {
    const std::optional<Element> element =
        ir::is_float(kernel_[id].type) ? element_read_by(problem_, id) : std::nullopt;
    if (!element) continue;
    indices.insert(element->index);
    for (unsigned run = 0; run < slice_.runs; ++run)
      require(
          fmt::format("(and {} {})", passes(problem_.model.flow.home[id].value(), run), is_finite(id, run)),
          fmt::format("(= {} {})", value(id, run), input(element->place, element->index)));
  }
  for (const std::string& index : indices) {
    for (const ir::ElementRelation& relation : question.element_relations) {
      std::string sum = "(+ 0.0";
      for (const ir::ElementRelation::Term& term : relation.terms) {
        sum += " (* 1.0 " + number(term.factor);
        for (const ir::Place& place : term.factors) sum += " " + input(place, index);
        sum += ")";
      }
      require("true", compared(sum + ")", relation.relations));
    }
  }
  for (const ir::Constraint& constraint : question.constraints) {
    const auto side = [&](std::size_t i) {
      const ir::Place place = constraint.places.at(i);
      return input(place, fmt::format("{}", place.offset / kernel_.objects[place.object].layout.size));
    };
    if (!question.nonfinite_inputs)
      require("true", compared(fmt::format("(- {} {})", side(0), side(1)), constraint.relations));
  }
}

Query Reals::query(const std::string& goal) const {
  return {.text = fmt::format("{}{}(assert {})\n", declarations_, assertions_, goal),
          .size = size(),
          .is_real = true};
}

}  // namespace cldrift::encoder
