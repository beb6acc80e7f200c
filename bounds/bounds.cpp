// Subdivision: the ranges of inputs are halved where the bounds are worst, since ranges forget how values are
// related.
#include "bounds/bounds.h"

#include <queue>

#include "bounds/analysis.h"

namespace cldrift::bounds {
namespace {

// When all is proved already, a few more boxes make the bound that is reported tighter.
constexpr std::size_t boxes_for_tightness = 96;

struct Part {
  Box box;
  Bounds bounds;
  std::size_t depth = 0;
  bool open = false;
  Real worst = 0;  // its largest gap, as a share of the gap over the whole

  bool operator<(const Part& other) const {
    return std::tuple(open, worst, other.depth) < std::tuple(other.open, other.worst, depth);
  }
};

// An input can be divided if one work-item reads it once. Where work-items share values, only if all read the
// same.
Box divisible_inputs(const Problem& problem, const ir::IndexVector<ValueId, ValueId>& numbers) {
  const ir::Kernel& kernel = problem.model.kernel;
  const ir::Flow& flow = problem.model.flow;
  const bool shares = kernel.contains(ir::Opcode::barrier) || kernel.contains(ir::Opcode::collective);
  Box box;
  for (const ValueId id : kernel.placed()) {
    const ir::Op& op = kernel[id];
    if ((op.code != ir::Opcode::load && op.code != ir::Opcode::image_read) || numbers[id] != id ||
        flow.targets[op.args[0]].size() != 1)
      continue;
    // Two runs that were fed different values may lie in different parts.
    if (problem.model.carried_gaps.contains(flow.targets[op.args[0]][0])) continue;
    const bool fixed = op.code == ir::Opcode::load && kernel.constant(op.args[0]);
    const bool in_loop = std::ranges::any_of(
        flow.loops, [&](const ir::Loop& loop) { return loop.contains[flow.home[id].value()]; });
    // Two runs that have parted may read different elements.
    if (!fixed && (shares || in_loop || (!problem.after_flip.empty() && problem.after_flip[id]))) continue;
    const std::optional<Range> range = stated_range(problem, id, flow.targets[op.args[0]][0]);
    if (range && !is_point(*range)) box[id] = *range;
  }
  return box;
}

// A range that spans many powers of two is divided between them.
std::array<Range, 2> halves(Type type, Range range) {
  Real middle = range.low / 2 + range.high / 2;
  if (smallest(range) > 0 && largest(range) > 16 * smallest(range))
    middle = std::copysign(std::sqrt(smallest(range) * largest(range)), range.low);
  if (!ir::is_float(type)) return {{{range.low, std::floor(middle)}, {std::floor(middle) + 1, range.high}}};
  const ir::Bits below = ir::round_to(type, middle, ir::Rounding::down);
  return {{{range.low, ir::float_value(type, below)},
           {ir::float_value(type, ir::from_rank(type, ir::rank_of(type, below) + 1)), range.high}}};
}

Bounds subdivide(const Problem& problem) {
  const ir::IndexVector<ValueId, ValueId> numbers = number_values(problem.model);
  std::uint64_t work = 0;
  std::map<ValueId, Real> whole_gaps;
  const auto examine = [&](Box box, std::size_t depth) {
    Analysis analysis(problem, numbers, box);
    work += analysis.work + problem.model.kernel.ops.size();
    Part part{std::move(box), std::move(analysis.bounds), depth};
    for (const ValueId site : problem.wanted) {
      const Bound& bound = part.bounds[site];
      part.open |= bound.agreement == Agreement::open && !problem.refuted.contains(site) &&
                   (problem.exposure.is_decision[site] || problem.question.has_tolerance());
      const Real whole = whole_gaps.try_emplace(site, bound.gap).first->second;
      if (bound.gap > 0) part.worst = std::max(part.worst, std::isinf(whole) ? bound.gap : bound.gap / whole);
    }
    return part;
  };
  std::priority_queue<Part> parts;
  parts.push(examine(divisible_inputs(problem, numbers), 0));
  while (work < problem.work &&
         (parts.top().open || (parts.top().worst > 0 && parts.size() < boxes_for_tightness))) {
    const Part worst = parts.top();
    std::vector<ValueId> inputs;
    for (const auto& [id, range] : worst.box)
      if (!is_point(range)) inputs.push_back(id);
    if (inputs.empty()) break;
    parts.pop();
    const ValueId input = inputs[worst.depth % inputs.size()];
    for (const Range half : halves(problem.model.kernel[input].type, worst.box.at(input))) {
      Box box = worst.box;
      box[input] = half;
      parts.push(examine(std::move(box), worst.depth + 1));
    }
  }
  Bounds all(problem.model.kernel.ops.size());
  for (; !parts.empty(); parts.pop()) widen(all, parts.top().bounds);
  return all;
}

}  // namespace

void widen(Bounds& bounds, const Bounds& others) {
  for (const ValueId id : bounds.ids()) {
    const Bound& other = others[id];
    bounds[id] = {std::max(bounds[id].agreement, other.agreement), std::max(bounds[id].gap, other.gap),
                  hull(bounds[id].range, other.range), bounds[id].nan || other.nan,
                  std::max(bounds[id].relative, other.relative)};
  }
}

Bounds no_bounds(const fp_models::Model& model) {
  return Bounds(model.kernel.ops.size(), {Agreement::open, infinity, everything, true, infinity});
}

// A first pass bounds the terms of the sums.
Bounds analyse(const Problem& problem) {
  try {
    if (problem.sums.empty()) return subdivide(problem);
    Problem closed = problem;
    closed.closed_forms = closed_forms(problem, Analysis(problem, number_values(problem.model), {}).bounds);
    return subdivide(closed);
  } catch (const Exhausted&) {
    return no_bounds(problem.model);
  }
}

}  // namespace cldrift::bounds
