// Subdivision: the ranges of inputs are halved where the bounds are worst, since narrow ranges lose less.
#include "bounds/bounds.h"

#include <queue>

#include "bounds/analysis.h"
#include "bounds/sway.h"

namespace cldrift::bounds {
namespace {

// When all is proved already, dividing goes on while it makes the bound that is reported tighter.
constexpr std::size_t patience = 160;
constexpr Real worthwhile_gain = 0.02L;
constexpr std::size_t max_inputs_tried = 3;

struct Part {
  Box box;
  Bounds bounds;
  std::size_t open = 0;
  Real worst = 0;                 // its largest gap, as a share of the gap over the whole
  std::map<ValueId, Real> gains;  // what dividing each input gave when it was last tried

  bool operator<(const Part& other) const {
    return std::tuple(open > 0, worst) < std::tuple(other.open > 0, other.worst);
  }
};

// An input can be divided if one work-item reads one value of it. Where work-items share values, only if all
// read the same.
Box divisible_inputs(const Problem& problem, const Outline& outline) {
  const ir::Kernel& kernel = problem.model.kernel;
  const ir::Flow& flow = problem.model.flow;
  const bool shares = kernel.contains(ir::Opcode::barrier) || kernel.contains(ir::Opcode::collective);
  Box box = problem.wanted.empty() ? Box() : divisible_sizes(problem, outline);
  for (const ValueId id : kernel.placed()) {
    const ir::Op& op = kernel[id];
    if ((op.code != ir::Opcode::load && op.code != ir::Opcode::image_read) || outline.numbers[id] != id ||
        flow.targets[op.args[0]].size() != 1)
      continue;
    // Two runs that were fed different values may lie in different parts.
    if (problem.model.carried_gaps.contains(flow.targets[op.args[0]][0])) continue;
    const bool fixed = op.code == ir::Opcode::load && kernel.constant(op.args[0]);
    const bool is_single = outline.is_single(id) || outline.loop_of[flow.home[id].value()] == nullptr;
    // Two runs that have parted may read different elements.
    const bool may_move = !problem.after_flip.empty() &&
                          std::ranges::any_of(op.args, [&](ValueId arg) { return problem.after_flip[arg]; });
    if (!fixed &&
        (shares || !is_single || may_move ||
         (op.code == ir::Opcode::image_read && !problem.after_flip.empty() && problem.after_flip[id])))
      continue;
    std::optional<Range> range = stated_range(problem, id, flow.targets[op.args[0]][0]);
    if (!range) continue;
    for (const AbstractValue& border : borders_of(kernel, id)) range = hull(*range, border.range);
    if (!is_point(*range)) box[id] = *range;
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

class Subdivision {
 public:
  Subdivision(const Problem& problem, const Outline& outline) : problem_(problem), outline_(outline) {}

  Bounds run() {
    std::priority_queue<Part> parts;
    parts.push(whole());
    Real mark = infinity;
    for (std::size_t idle = 0;
         work_ < problem_.work && parts.top().worst + static_cast<Real>(parts.top().open) > 0 &&
         (idle < patience || parts.top().open > 0);
         ++idle) {
      std::optional<std::array<Part, 2>> best = divided(parts.top());
      if (!best) break;
      parts.pop();
      for (Part& half : *best) parts.push(std::move(half));
      if (parts.top().worst > (1 - worthwhile_gain) * mark) continue;
      mark = parts.top().worst;
      idle = 0;
    }
    Bounds all(problem_.model.kernel.ops.size());
    for (; !parts.empty(); parts.pop()) widen(all, parts.top().bounds);
    return all;
  }

 private:
  Bounds analysed(const Box& box, Method method) {
    try {
      Analysis analysis(problem_, outline_, box, method);
      work_ += analysis.work + problem_.model.kernel.ops.size();
      could_unroll_more_ = analysis.could_unroll_more;
      return std::move(analysis.bounds);
    } catch (const Exhausted&) {
      work_ += problem_.work / 2;
      could_unroll_more_ = true;
      return no_bounds(problem_.model);
    }
  }

  // Relations pay only where the size of a gap matters. What they leave open, unrolling may still bound.
  Part whole() {
    const Box box = divisible_inputs(problem_, outline_);
    method_ = problem_.question.asks_for_gaps() ? Method::related : Method::unrolled;
    Bounds bounds = analysed(box, method_);
    if (method_ == Method::related && could_unroll_more_ && count_loose(bounds) > 0) {
      const std::uint64_t before = work_;
      const Bounds unrolled = analysed(box, Method::unrolled);
      unrolls_cheaply_ = work_ - before <= problem_.work / 32;
      if (count_loose(unrolled) < count_loose(bounds)) method_ = Method::unrolled;
      narrow(bounds, unrolled);
    }
    for (const ValueId site : problem_.wanted) whole_[site] = measure(site, bounds[site]);
    return part_of(box, std::move(bounds));
  }

  // The sites that stay open, and again those whose gap is all but lost.
  std::size_t count_loose(const Bounds& bounds) const {
    std::size_t count = 0;
    for (const ValueId id : bounds.ids()) {
      if (bounds[id].agreement != Agreement::open) continue;
      count += problem_.exposure.is_decision[id] || problem_.question.has_tolerance() ? 1 : 0;
      count += bounds[id].gap > width(bounds[id].range) / 1024 || std::isinf(bounds[id].gap) ? 1 : 0;
    }
    return count;
  }

  // The gap that the tolerance is about.
  Real measure(ValueId site, const Bound& bound) const {
    const ir::Op& op = problem_.model.kernel[site];
    if (!ir::writes_memory(op.code) || std::isinf(bound.relative)) return bound.gap;
    for (const ir::ObjectId object : problem_.model.flow.targets[op.args[0]])
      for (const ir::Tolerance& tolerance : problem_.question.tolerances(object))
        if (tolerance.kind != ir::Tolerance::Kind::abs) return bound.relative;
    return bound.gap;
  }

  Part part_of(Box box, Bounds bounds) const {
    Part part{std::move(box), std::move(bounds)};
    for (const ValueId site : problem_.wanted) {
      const Bound& bound = part.bounds[site];
      part.open += is_open(site, bound) ? 1 : 0;
      const Real whole = whole_.at(site);
      const Real own = measure(site, bound);
      if (own > 0) part.worst = std::max(part.worst, std::isinf(whole) || whole == 0 ? own : own / whole);
    }
    return part;
  }

  // Narrow ranges may suit the other method better: they make loops short, and keep values finite.
  Part within(const Part& outer, Box box) {
    if (!holds_a_launch(problem_.model.kernel, box))
      return part_of(std::move(box), Bounds(outer.bounds.size()));
    Bounds bounds = analysed(box, method_);
    narrow(bounds, outer.bounds);
    Part part = part_of(std::move(box), std::move(bounds));
    const bool relates = method_ == Method::related;
    if (part.open == 0 || !problem_.question.asks_for_gaps() ||
        (relates && (!could_unroll_more_ || !unrolls_cheaply_)))
      return part;
    narrow(part.bounds, analysed(part.box, relates ? Method::unrolled : Method::related));
    return part_of(std::move(part.box), std::move(part.bounds));
  }

  bool is_open(ValueId site, const Bound& bound) const {
    return bound.agreement == Agreement::open && !problem_.refuted.contains(site) &&
           (problem_.exposure.is_decision[site] || problem_.question.has_tolerance());
  }

  // Whether the input bears on a site that the part leaves open; or, if there is none, on any.
  bool can_help(ValueId input, const Part& part) {
    auto reach = reach_.find(input);
    if (reach == reach_.end()) {
      reach = reach_.emplace(input, swayed_by(problem_, outline_, input)).first;
      work_ += problem_.model.kernel.ops.size() / 16;
    }
    return std::ranges::any_of(problem_.wanted, [&](ValueId site) {
      return reach->second[site] && (part.open == 0 || is_open(site, part.bounds[site]));
    });
  }

  static Real gain_of(const Part& whole, const Part& half) {
    const Real closed =
        static_cast<Real>(whole.open - std::min(whole.open, half.open)) / static_cast<Real>(whole.open + 1);
    if (std::isinf(whole.worst)) return closed + (std::isinf(half.worst) ? 0 : 1);
    return closed + (whole.worst > 0 ? std::max(1 - half.worst / whole.worst, 0.0L) : 0);
  }

  // Tries the inputs that promise most, and keeps the division that gains most. One that is passed over
  // promises more the next time, so each gets its turn.
  std::optional<std::array<Part, 2>> divided(const Part& part) {
    std::map<ValueId, Real> gains = part.gains;
    std::vector<ValueId> inputs;
    for (const auto& [id, range] : part.box) {
      if (is_point(range) || !can_help(id, part)) continue;
      inputs.push_back(id);
      gains.try_emplace(id, infinity);
    }
    std::ranges::stable_sort(inputs, std::greater(), [&](ValueId id) { return gains.at(id); });
    std::optional<std::array<Part, 2>> best;
    ValueId chosen{};
    for (std::size_t i = 0; i < inputs.size() && work_ < problem_.work; ++i) {
      const ValueId input = inputs[i];
      if (i >= max_inputs_tried || (best && gains.at(chosen) >= gains.at(input))) {
        gains[input] = 1.25L * gains[input] + 0.002L;
        continue;
      }
      std::array<Part, 2> both;
      const std::array<Range, 2> ranges = halves(problem_.model.kernel[input].type, part.box.at(input));
      for (std::size_t side = 0; side < 2; ++side) {
        Box box = part.box;
        box[input] = ranges.at(side);
        both.at(side) = within(part, std::move(box));
      }
      const auto [least, most] = std::minmax({gain_of(part, both[0]), gain_of(part, both[1])});
      gains[input] = least + most / 4;
      if (best && gains.at(chosen) >= gains.at(input)) continue;
      best = std::move(both);
      chosen = input;
    }
    if (!best) return best;
    gains[chosen] /= 2;
    for (Part& half : *best) half.gains = gains;
    return best;
  }

  const Problem& problem_;
  const Outline& outline_;
  Method method_ = Method::related;
  bool could_unroll_more_ = false;
  bool unrolls_cheaply_ = true;
  std::uint64_t work_ = 0;
  std::map<ValueId, Real> whole_;
  std::map<ValueId, ir::IndexVector<ValueId, bool>> reach_;
};

}  // namespace

void widen(Bound& bound, const Bound& other) {
  bound = {std::max(bound.agreement, other.agreement),
           std::max(bound.gap, other.gap),
           hull(bound.range, other.range),
           bound.nan || other.nan,
           std::max(bound.relative, other.relative),
           std::max(bound.operand_gap, other.operand_gap),
           std::max(bound.runs, other.runs)};
}

void widen(Bounds& bounds, const Bounds& others) {
  for (const ValueId id : bounds.ids()) widen(bounds[id], others[id]);
}

// Two ranges of an integer may read it with different signs, so one is kept unless the other lies in it.
void narrow(Bound& bound, const Bound& other) {
  bound = {std::min(bound.agreement, other.agreement),
           std::min(bound.gap, other.gap),
           covers(bound.range, other.range) ? other.range : bound.range,
           bound.nan && other.nan,
           std::min(bound.relative, other.relative),
           std::min(bound.operand_gap, other.operand_gap),
           std::min(bound.runs, other.runs)};
}

void narrow(Bounds& bounds, const Bounds& others) {
  for (const ValueId id : bounds.ids()) narrow(bounds[id], others[id]);
}

Bounds no_bounds(const fp_models::Model& model) {
  return Bounds(model.kernel.ops.size(),
                {Agreement::open, infinity, everything, true, infinity, infinity, infinity});
}

// A first pass bounds the terms of the sums.
Bounds analyse(const Problem& problem) {
  const Outline outline(problem.model);
  if (problem.sums.empty()) return Subdivision(problem, outline).run();
  Problem closed = problem;
  closed.wanted = {};
  closed.closed_forms = closed_forms(problem, Subdivision(closed, outline).run());
  closed.wanted = problem.wanted;
  return Subdivision(closed, outline).run();
}

}  // namespace cldrift::bounds
