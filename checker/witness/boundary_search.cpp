#include "checker/witness/boundary_search.h"

#include <algorithm>
#include <cmath>

namespace cldrift::checker {
namespace {

using executor::Datum;
using executor::Event;
using ir::Opcode;

constexpr unsigned max_inputs_moved = 6;
constexpr unsigned max_guesses = 5;
constexpr std::size_t recent_inputs = 8;

// What a decision saw for one value of the input that is being moved.
struct Reading {
  Real input = 0;
  std::int64_t side = 0;
  Real margin = 0;  // NaN where there is no measure of distance
};

class Steering {
 public:
  Steering(const Problem& problem, PairRunner& runner, const Boundary& target, Sample start, Random& random)
      : problem_(problem),
        runner_(runner),
        target_(target),
        decision_(target.decision),
        op_(problem.model.kernel[decision_]),
        sample_(std::move(start)),
        random_(random) {}

  void run(const std::function<bool(const Sample&)>& visit) {
    if (!choose_instance()) return;
    run_to_instance();
    const std::vector<Datum> inputs = movable_inputs();
    std::vector<ir::ObjectId> objects;
    for (const Datum& datum : inputs)
      if (std::ranges::count(objects, datum.place.object) == 0) objects.push_back(datum.place.object);
    for (unsigned moved = 0; moved < max_inputs_moved && !inputs.empty(); ++moved) {
      // An object first and then a place in it, so that a lone threshold is not lost among the elements of an
      // array.
      const ir::ObjectId object = random_.pick(objects);
      do {
        input_ = random_.pick(inputs);
      } while (input_.place.object != object);
      // In a loop, what was read last is likeliest to bear on this trip.
      if (instance_ > 0 && random_.one_in(2))
        input_ = inputs[inputs.size() - 1 - random_.below(std::min(inputs.size(), recent_inputs))];
      const std::optional<Reading> here =
          read_at(input_.scalar.value(sample_.value(input_.place, input_.scalar)));
      if (!here) return;
      const auto bracket = find_other_side(*here);
      if (!bracket) continue;
      const auto [near, far] = narrow(bracket->first, bracket->second);
      const std::int64_t step = rank(far.input) > rank(near.input) ? 1 : -1;
      for (const std::int64_t offset : {1, 0, 2, -1}) {
        const Real value = ir::float_value(
            input_.scalar.type, ir::from_rank(input_.scalar.type, rank(near.input) + step * offset));
        if (!range().contains(value)) continue;
        sample_.pinned[input_.place] = input_.scalar.bits(value);
        if (run_ieee().may_be_witness() && !visit(sample_)) return;
      }
      return;
    }
  }

 private:
  ir::Range range() const { return runner_.subject.range_at(input_.place, input_.scalar); }
  std::int64_t rank(Real value) const { return ir::rank_of(input_.scalar.type, input_.scalar.bits(value)); }
  const executor::Outcome& run_ieee() {
    return runner_.run_first(runner_.ieee(), sample_, runner_.focus_of(sample_));
  }
  const executor::Outcome& run_to_instance() {
    executor::Limits limits = runner_.focus_of(sample_);
    limits.until = {decision_, instance_};
    return runner_.run_first(runner_.ieee(), sample_, limits);
  }

  Real margin_of(const Event& event) const {
    const ir::Scalar operand{problem_.model.kernel[op_.args[0]].type};
    return operand.value(event.left) - operand.value(event.right);
  }

  // Picks one of the times that the decision runs. The one nearest to its boundary gets there before any
  // other.
  bool choose_instance() {
    const std::vector<Event>& events = run_ieee().events;
    const auto count = static_cast<std::uint64_t>(std::ranges::count(events, decision_, &Event::op));
    instance_ = 0;
    if (count <= 1) return count == 1;
    runner_.run_second(target_.other);
    const std::vector<Event>& others = runner_.machine(1).outcome().events;
    std::vector<Real> distances;
    std::vector<std::uint64_t> moved;
    for (std::size_t i = 0; i < events.size(); ++i) {
      if (events[i].op != decision_) continue;
      if (i < others.size() && (events[i].left != others[i].left || events[i].right != others[i].right))
        moved.push_back(distances.size());
      distances.push_back(op_.code == Opcode::fcmp ? std::fmin(std::fabs(margin_of(events[i])), ir::infinity)
                                                   : 0);
    }
    if (op_.code == Opcode::fcmp && random_.one_in(target_.guards_barrier ? 1 : 3)) {
      instance_ = static_cast<std::uint64_t>(std::ranges::min_element(distances) - distances.begin());
      return !target_.guards_barrier || std::ranges::count(moved, instance_) != 0;
    }
    instance_ = random_.below(random_.one_in(2) ? count : 2);
    if (!moved.empty() && !random_.one_in(4)) instance_ = random_.one_in(2) ? moved[0] : random_.pick(moved);
    return true;
  }

  // Those of the last run's inputs that may bear on the decision.
  std::vector<Datum> movable_inputs() {
    const ValueSet upstream = problem_.dependence.upstream(decision_, Through::data);
    const ir::Flow& flow = problem_.model.flow;
    std::map<ir::ObjectId, std::set<const ir::Field*>> relevant;
    for (const ir::ObjectId object : flow.readers.ids())
      for (const ValueId reader : flow.readers[object])
        if (upstream[reader])
          std::ranges::copy(ir::fields_read_by(problem_.model.kernel, flow, reader, object),
                            std::inserter(relevant[object], relevant[object].end()));
    std::vector<Datum> inputs = runner_.machine(0).memory().inputs_read();
    std::erase_if(inputs, [&](const Datum& datum) {
      const ir::Range allowed = runner_.subject.range_at(datum.place, datum.scalar);
      const ir::Field* field =
          problem_.model.kernel.objects[datum.place.object].layout.field_at(datum.place.offset);
      return !ir::is_float(datum.scalar.type) || !ir::is_finite(datum.scalar.type, datum.bits) ||
             allowed.low == allowed.high || problem_.question.shape(datum.place.object) == ir::Shape::unit ||
             !relevant[datum.place.object].contains(field);
    });
    return inputs;
  }

  std::optional<Reading> read_at(Real value) {
    const Bits bits = sample_.pinned[input_.place] =
        input_.scalar.bits(std::clamp(value, range().low, range().high));
    const executor::Outcome& outcome = run_to_instance();
    if (outcome.ending != executor::Ending::interrupted) return std::nullopt;
    const Event& event = outcome.events.back();
    Reading reading{input_.scalar.value(bits), static_cast<std::int64_t>(event.value), std::nanl("")};
    if (op_.code == Opcode::fcmp) {
      // An equality has a boundary only where one side passes the other.
      reading.margin = margin_of(event);
      if (is_equality(op_) && !std::isnan(reading.margin)) reading.side = reading.margin > 0 ? 2 : 3;
    }
    return reading;
  }

  // By the secant where the margin allows, and by leaps otherwise. Without success, the nearest miss stays.
  std::optional<std::pair<Reading, Reading>> find_other_side(Reading best) {
    Real guess = best.input != 0 ? best.input * (random_.one_in(2) ? 1.125L : 0.875L) : 0.125L;
    for (unsigned i = 0; i < max_guesses; ++i) {
      const std::optional<Reading> next = read_at(guess);
      if (next && next->side != best.side) return std::pair(best, *next);
      if (next && next->margin == best.margin && next->input != best.input && i > 0)
        break;  // it does not bear on the decision
      const Real slope = next ? (next->margin - best.margin) / (next->input - best.input) : 0;
      if (next && std::fabs(next->margin) < std::fabs(best.margin)) best = *next;
      if (std::isfinite(slope) && slope != 0 && best.margin != 0)
        guess = best.input - (1.25L + i) * best.margin / slope;
      else
        guess = (best.input != 0 ? best.input : 1) * random_.sign() *
                std::ldexp(1 + random_.unit(), random_.between(-4, 4));
    }
    sample_.pinned[input_.place] = input_.scalar.bits(best.input);
    return std::nullopt;
  }

  // Down to neighbouring floats. Interpolating and halving take turns, for speed and for a guarantee.
  std::pair<Reading, Reading> narrow(Reading near, Reading far) {
    for (unsigned i = 0;; ++i) {
      const std::int64_t low = std::min(rank(near.input), rank(far.input));
      const std::int64_t high = std::max(rank(near.input), rank(far.input));
      if (low + 1 >= high) return {near, far};
      std::int64_t middle = low / 2 + high / 2;
      const Real share = near.margin / (near.margin - far.margin);
      if (i % 3 != 2 && i < 24 && share >= 0 && share <= 1)
        middle = rank(near.input + share * (far.input - near.input));
      const Real value = ir::float_value(
          input_.scalar.type, ir::from_rank(input_.scalar.type, std::clamp(middle, low + 1, high - 1)));
      const std::optional<Reading> next = read_at(value);
      if (next && next->side == near.side)
        near = *next;
      else
        far = next.value_or(
            Reading{value, far.side, std::nanl("")});  // an earlier boundary, which may serve too
    }
  }

  const Problem& problem_;
  PairRunner& runner_;
  const Boundary& target_;
  ValueId decision_;
  const ir::Op& op_;
  Sample sample_;
  Random& random_;
  std::uint64_t instance_ = 0;
  Datum input_;
};

}  // namespace

void steer(const Problem& problem, PairRunner& runner, const Boundary& target, Sample start, Random& random,
           const std::function<bool(const Sample&)>& visit) {
  Steering(problem, runner, target, std::move(start), random).run(visit);
}

}  // namespace cldrift::checker
