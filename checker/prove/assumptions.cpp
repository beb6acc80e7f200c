#include "checker/prove/assumptions.h"

#include <algorithm>

namespace cldrift::checker {
namespace {

using ir::Assumption;
using ir::Op;
using ir::Opcode;

bool is_arithmetic(const Op& op) {
  return ir::is_float_arithmetic(op.code) || (ir::is_float(op.type) && ir::computes(op.combine));
}

bool may_divide_by_zero(const ir::Kernel& kernel, const Op& op) {
  return ir::is_integer_division(op.code) &&
         ((kernel.constant(op.args[1]).value_or(0) + 1) & ir::mask_of(op.type)) <= 1;
}

Assumptions against_undefined_behaviour(const ir::Kernel& kernel, bool has_loops) {
  const auto objects = [&](auto test) { return std::ranges::count_if(kernel.objects, test); };
  const std::array<std::pair<Assumption, bool>, 6> table{{
      {Assumption::in_bounds, true},
      {Assumption::terminates, has_loops},
      {Assumption::no_alias, objects([](const ir::Object& object) {
                               return object.role == ir::Role::buffer || object.role == ir::Role::image;
                             }) > 1},
      {Assumption::initialised,
       kernel.contains(Opcode::undefined) || kernel.stores_undefined ||
           objects([](const ir::Object& object) { return !object.is_input() && !object.initial; }) > 0},
      {Assumption::defined_division,
       std::ranges::any_of(kernel.ops, [&](const Op& op) { return may_divide_by_zero(kernel, op); })},
      {Assumption::defined_integers, kernel.has_partial_integer_ops},
  }};
  Assumptions used;
  for (const auto& [assumption, is_used] : table)
    if (is_used) used.insert(assumption);
  return used;
}

// The bounds divide the range of a size only up to the largest int.
bool is_taken_to_fit_int(const Problem& problem, ValueId id) {
  const Op& op = problem.model.kernel[id];
  return bounds::is_id_as_int(problem.model.kernel, id) ||
         (op.code == Opcode::query && ir::is_size(static_cast<ir::Query>(op.mask)) &&
          !problem.model.flow.loops.empty());
}

struct Rule {
  Assumption assumption;
  bool (*needs_it)(const Problem& problem, const Op& op, Premises::Rules rules);
};

using Rules = Premises::Rules;
const std::array rules_by_operation{
    // Choices are marked for finite operands, and bounds start from finite ranges.
    Rule{Assumption::finite_inputs,
         [](const Problem& problem, const Op& op, Rules) {
           return is_arithmetic(op) && !problem.question.nonfinite_inputs;
         }},
    Rule{Assumption::full_profile, [](const Problem&, const Op& op, Rules) { return is_arithmetic(op); }},
    Rule{Assumption::folded_constants,
         [](const Problem&, const Op& op, Rules) { return ir::is_float(op.type); }},
    Rule{Assumption::no_subnormals,
         [](const Problem& problem, const Op& op, Rules) {
           return (is_arithmetic(op) && problem.model.assumes_no_subnormals) ||
                  ((op.code == Opcode::image_read || op.code == Opcode::image_write) &&
                   ir::is_float(problem.model.kernel.access_type(op)) && problem.model.assumes_no_subnormals);
         }},
    // Marking takes an id to fit an int where it is a float coordinate.
    Rule{Assumption::int_ids,
         [](const Problem& problem, const Op& op, Rules) {
           return op.code == Opcode::image_read && ir::is_float(problem.model.kernel[op.args[2]].type);
         }},
    Rule{Assumption::same_launch,
         [](const Problem&, const Op& op, Rules) {
           return ir::synchronises(op.code) ||
                  (op.code == Opcode::query && static_cast<ir::Query>(op.mask) != ir::Query::global_id);
         }},
    // That a width may change is a choice. Only a bound on the values needs to know the widths.
    Rule{Assumption::sub_group_widths,
         [](const Problem&, const Op& op, Rules rules) {
           return rules == Rules::of_values && op.code == Opcode::collective &&
                  op.scope == ir::Scope::sub_group;
         }},
};

}  // namespace

Premises::Premises(const Problem& problem, Rules rules)
    : of_kernel_(against_undefined_behaviour(problem.model.kernel, !problem.model.flow.loops.empty())) {
  const ir::Kernel& kernel = problem.model.kernel;
  const std::vector<ValueId> placed = kernel.placed();
  // A barrier orders what a group shares, without any operand that would lead from it to a read.
  if (kernel.contains(Opcode::barrier)) of_kernel_.insert(Assumption::same_launch);
  for (const Rule& rule : rules_by_operation) {
    const auto needs_it = [&](ValueId id) { return rule.needs_it(problem, kernel[id], rules); };
    std::vector<ValueId> seeds;
    std::ranges::copy_if(placed, std::back_inserter(seeds), [&](ValueId id) {
      return needs_it(id) || std::ranges::any_of(problem.model.flow.sources[id], needs_it);
    });
    if (rule.assumption == Assumption::int_ids && rules == Rules::of_values)
      std::ranges::copy_if(placed, std::back_inserter(seeds),
                           [&](ValueId id) { return is_taken_to_fit_int(problem, id); });
    if (!seeds.empty()) reach_.emplace_back(rule.assumption, problem.dependence.downstream(seeds));
  }
}

Assumptions Premises::of(std::span<const ValueId> sites) const {
  Assumptions used = of_kernel_;
  for (const auto& [assumption, reached] : reach_)
    if (std::ranges::any_of(sites, [&, &own = reached](ValueId site) { return own[site]; }))
      used.insert(assumption);
  return used;
}

}  // namespace cldrift::checker
