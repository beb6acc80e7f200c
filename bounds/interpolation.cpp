// Values that follow a rounding to a whole number, and are continuous all the same, as an interpolation is.
//
// Let V(k; x) be the value with the whole numbers k in place of the roundings. Two runs differ by
// V(k1; x1) - V(k1; x2), the gap if the roundings agreed, and by one jump for each rounding that did not.
// That one gave K in one run and K + 1 in the other, and its operand was within its gap of the boundary
// between. The same holds of a whole number that is then limited, as in `min((int)x, n - 2)`: it differs only
// where neither run has passed the limit.
#include <deque>
#include <set>

#include "bounds/analysis.h"
#include "bounds/expansion.h"

namespace cldrift::bounds {
namespace {

using ir::Opcode;
using ir::Rounding;

constexpr std::size_t max_operations = 400;
constexpr std::size_t max_steps = 4;
constexpr Real largest_whole = 0x1p22L;

bool rounds_to_whole(const ir::Op& op) {
  return op.code == Opcode::fround || op.code == Opcode::float_to_int;
}

}  // namespace

class Analysis::Interpolation {
 public:
  Interpolation(Analysis& analysis, ValueId result)
      : analysis_(analysis), kernel_(analysis.kernel_), terms_(analysis.relations_.terms), result_(result) {}

  static bool is_step(const Analysis& analysis, ValueId id) {
    const ir::Op& op = analysis.kernel_[id];
    if (!rounds_to_whole(op) || analysis.is_stepped_[op.args[0]]) return false;
    const Value& operand = analysis.values_[op.args[0]];
    const Envelope envelope = analysis.problem_.model.envelope(id);
    return operand.term && operand.fact.gap < 0.25L && largest(operand.fact.range) < largest_whole &&
           !envelope.flushes && envelope.unrounded == 0 && !envelope.is_inexact() &&
           (envelope.open & ~fp_models::out_of_range & ~fp_models::nonfinite) == 0 &&
           (op.code == Opcode::fround ||
            (ir::width_of(op.type) >= 32 && (op.is_signed || operand.fact.range.low >= 0)));
  }

  // Gives nothing if the jumps are larger than this.
  std::optional<Use> bound(Real largest_jumps) {
    if (!collect(result_)) return std::nullopt;
    find_steps();
    if (steps_.size() > max_steps) return std::nullopt;
    Real jumps = 0;
    for (const Step& step : steps_) {
      Real most = 0;
      for (const Real boundary : boundaries_of(step)) {
        const Use operand = terms_.perturbed(terms_.sum(step.whole, terms_.number(boundary)),
                                             {{-step.gap, step.gap}, step.gap});
        const std::array sides{evaluate({&step, operand.term, 0}), evaluate({&step, operand.term, 1})};
        if (!sides[0].term || !sides[1].term) return std::nullopt;
        most = std::max(
            most, largest(difference_between(sides[0].use(), sides[1].use(), first_serial_, analysis_.work)));
      }
      jumps = up(jumps + most);
      if (jumps > largest_jumps) return std::nullopt;
    }
    const Value agreed = evaluate({});
    if (!agreed.term) return std::nullopt;
    Use use = terms_.perturbed(agreed.use(), {{-jumps, jumps}, jumps});
    use.known.range =
        agreed.fact.range;  // the first run's value is one of these, and either may be the first
    return use;
  }

 private:
  // The roundings of one operand in one direction.
  struct Step {
    ValueId operand;
    Rounding rounding;
    Real gap;
    Use whole;
    Index index;
    TermPtr near;  // the operand, as the whole number and a fraction
  };
  // One step on its boundary, which gives its whole number or the next.
  struct Side {
    const Step* step = nullptr;
    TermPtr operand;
    int more = 0;
  };

  Value current(ValueId id) { return analysis_.value_of(id, analysis_.path_); }

  // How far above K the operand is where the result goes from K to K + 1.
  static std::vector<Real> boundaries_of(const Step& step) {
    switch (step.rounding) {
      case Rounding::down: return {1};
      case Rounding::up: return {0};
      case Rounding::toward_zero: return {0, 1};
      default: return {0.5};
    }
  }

  bool is_rounding(ValueId id) const {
    return rounds_to_whole(kernel_[id]) && !analysis_.is_stepped_[kernel_[id].args[0]];
  }

  // The last of the limits that all uses of a rounding pass, or else the rounding itself.
  ValueId last_limit_of(ValueId rounding) {
    const auto users_of = [&](ValueId id) {
      std::vector<ValueId> users;
      std::ranges::copy_if(order_, std::back_inserter(users),
                           [&](ValueId each) { return std::ranges::count(kernel_[each].args, id) != 0; });
      return users;
    };
    if (std::ranges::count_if(users_of(kernel_[rounding].args[0]),
                              [&](ValueId id) { return is_rounding(id); }) > 1)
      return rounding;
    for (ValueId last = rounding;;) {
      const std::vector<ValueId> users = users_of(last);
      if (users.size() != 1) return last;
      const ir::Op& op = kernel_[users[0]];
      const bool limits = op.code == Opcode::smin || op.code == Opcode::smax || op.code == Opcode::umin ||
                          op.code == Opcode::umax;
      if (!limits || current(op.args[op.args[0] == last ? 1 : 0]).fact.gap > 0 ||
          !is_finite(analysis_.fraction_of(kernel_[rounding].args[0], users[0])) ||
          ((op.code == Opcode::umin || op.code == Opcode::umax) && current(last).fact.range.low < 0))
        return last;
      inner_.insert(last);
      last = users[0];
    }
  }

  void find_steps() {
    for (const ValueId id : order_)
      if (is_rounding(id)) {
        const ValueId last = last_limit_of(id);
        wholes_[last] = &step_of(id, last);
      }
  }

  const Step& step_of(ValueId id, ValueId last) {
    const ValueId operand = kernel_[id].args[0];
    const Value value = current(operand);
    Rounding rounding = kernel_[id].rounding;
    if (rounding == Rounding::toward_zero && value.fact.range.low >= 0) rounding = Rounding::down;
    for (const Step& step : steps_)
      if (step.operand == operand && step.rounding == rounding) return step;
    Step step{operand, rounding, value.fact.gap};
    step.whole = terms_.leaf({{ir::round_to_whole(value.fact.range.low, rounding),
                               ir::round_to_whole(value.fact.range.high, rounding)}});
    if (last != id)
      step.whole = terms_.leaf({values_as({kernel_[last].type, true}, current(last).fact.range)});
    Value name{any_fact(Type::i32)};
    analysis_.complete(Type::i32, name);
    step.index = *name.index;
    const std::vector<Real> boundaries = boundaries_of(step);
    const Range fraction =
        last != id ? analysis_.fraction_of(operand, last) : Range{boundaries.front() - 1, boundaries.back()};
    step.near = terms_.sum(step.whole, terms_.leaf({widened(fraction, step.gap), step.gap, infinity})).term;
    return steps_.emplace_back(std::move(step));
  }

  bool collect(ValueId id) {
    if (!analysis_.is_stepped_[id] || std::ranges::count(order_, id) != 0) return true;
    if (!is_rounding(id) && !std::ranges::all_of(kernel_[id].args, [&](ValueId arg) { return collect(arg); }))
      return false;
    order_.push_back(id);
    return order_.size() <= max_operations;
  }

  // Here a float has an index too, if it is a whole number that a step gives.
  Value whole_number(Type type, const Step& step, std::int64_t more, Range range) {
    Value value{{.range = range, .zero_sign = true, .quantum = 0}};
    value.index = std::make_shared<const Index>(step.index + more);
    if (ir::is_float(type))
      value.term =
          more == 0 ? step.whole.term : terms_.sum(step.whole, terms_.number(static_cast<Real>(more))).term;
    value.fact.tighten(type);
    return value;
  }

  // Conversions of small whole numbers, and sums of them, are exact.
  std::optional<Value> exactly(const ir::Op& op, std::span<const Value> args, const Value& plain) {
    const bool converts = op.code == Opcode::int_to_float || rounds_to_whole(op);
    const Range addend = args.back().fact.range;
    const bool adds = is_sum(op.code) && is_point(addend) && addend.low == std::floor(addend.low) &&
                      args[1].fact.slack == 0 && args[1].fact.gap == 0;
    if ((!converts && !adds) || !args[0].index || plain.fact.gap > 0 || op.type == Type::f16 ||
        ir::width_of(op.type) < 32 || plain.fact.may_be_nonfinite() || plain.fact.polynomial ||
        largest(plain.fact.range) > 2 * largest_whole || largest(args[0].fact.range) > 2 * largest_whole ||
        (converts && op.code != Opcode::fround && !op.is_signed && args[0].fact.range.low < 0))
      return std::nullopt;
    const auto more =
        static_cast<std::int64_t>(!adds ? 0 : (op.code == Opcode::fsub ? -addend.low : addend.low));
    for (const Step& step : steps_)
      if (const std::optional<std::int64_t> offset = (*args[0].index - step.index).constant())
        return whole_number(op.type, step, *offset + more, plain.fact.range);
    return std::nullopt;
  }

  Value evaluate(const Side& side) {
    std::map<ValueId, Value> values;
    for (const Step& step : steps_) {
      Value& operand = values[step.operand] = current(step.operand);
      operand.term = &step == side.step ? side.operand : step.near;
    }
    if (side.step != nullptr) values[side.step->operand].term = side.operand;
    for (const ValueId id : order_) {
      const ir::Op& op = kernel_[id];
      if (inner_.contains(id)) continue;
      if (const auto found = wholes_.find(id); found != wholes_.end()) {
        const Step& step = *found->second;
        values[id] = whole_number(op.type, step, &step == side.step ? side.more : 0, step.whole.known.range);
        continue;
      }
      std::vector<Value> args;
      args.reserve(op.args.size());
      for (const ValueId arg : op.args) args.push_back(values.contains(arg) ? values.at(arg) : current(arg));
      const Value plain = analysis_.evaluate(id, args);
      values[id] = exactly(op, args, plain).value_or(plain);
    }
    return values.at(result_);
  }

  Analysis& analysis_;
  const ir::Kernel& kernel_;
  Terms& terms_;
  ValueId result_;
  std::uint64_t first_serial_ = terms_.next_serial();
  std::vector<ValueId> order_;
  std::deque<Step> steps_;
  std::map<ValueId, const Step*> wholes_;  // by the operations that give their whole numbers
  std::set<ValueId> inner_;                // what only a limit uses
};

void Analysis::smooth_steps(ValueId id, Value& value) {
  const ir::Op& op = kernel_[id];
  const bool can_evaluate =
      ir::is_pure(op.code) || ((op.code == Opcode::load || op.code == Opcode::image_read) &&
                               problem_.exposure.earlier_writes[id].empty());
  is_stepped_[id] = value.fact.gap > 0 && can_evaluate &&
                    (Interpolation::is_step(*this, id) ||
                     std::ranges::any_of(op.args, [&](ValueId arg) { return is_stepped_[arg]; }));
  if (!is_stepped_[id] || !value.term ||
      !(is_sum(op.code) || op.code == Opcode::fma || fp_models::calls(op, fp_models::polynomial)) ||
      work > std::max(problem_.work, least_work_limit / 2))
    return;
  // A part of a longer sum is worth bounding only if it is continuous by itself.
  const bool is_part =
      std::ranges::all_of(flow_.users[id], [&](ValueId user) { return is_sum(kernel_[user].code); });
  const std::optional<Use> use = Interpolation(*this, id).bound(is_part ? value.fact.gap / 64 : infinity);
  if (!use) return;
  // One that still jumps may be a part of a larger one that does not.
  is_stepped_[id] = use->known.gap > std::min(width(use->known.range), value.fact.gap) / 64;
  if (!is_stepped_[id]) value.term = use->term;
  value.draw_on(use->known, op.type);
}

}  // namespace cldrift::bounds
