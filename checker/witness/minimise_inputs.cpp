#include "checker/witness/minimise_inputs.h"

#include <algorithm>
#include <cmath>

namespace cldrift::checker {
namespace {

using executor::Datum;

constexpr unsigned tries_at_boundary = 24;
constexpr std::size_t pairs_tried = 12;

class Shrinker {
 public:
  Shrinker(const Problem& problem, PairRunner& runner, Sample sample, const Shrinking& how)
      : best(std::move(sample)),
        problem_(problem),
        runner_(runner),
        how_(how),
        end_(runner.spent + how.steps) {}

  Sample best;

  void run() {
    if (best.whole) shrink_launch();
    if (!how_.still_parts(best)) return;
    read_inputs();
    if (!best.whole && best.focus != ir::Extent{}) move_to_first_work_item();
    if (how_.boundary) steer_from_plain_values(*how_.boundary);
    keep_a_pair();
    clear_in_batches();
    for (unsigned pass = 0; pass < 2; ++pass)
      for (Datum& datum : inputs_) simplify(datum);
  }

 private:
  bool accept(const Sample& candidate) {
    if (runner_.spent > end_ || !how_.still_parts(candidate)) return false;
    best = candidate;
    return true;
  }

  bool is_parameter(const Datum& datum) const {
    return runner_.subject.roles.is_parameter[datum.place.object];
  }
  bool allows(const Datum& datum, Real value) const {
    const Real rounded = datum.scalar.value(datum.scalar.bits(value));
    return runner_.subject.range_at(datum.place, datum.scalar).contains(rounded) &&
           std::ranges::count(problem_.question.left_out_at(datum.place), rounded) == 0;
  }

  // Fewer groups, and then smaller ones.
  void shrink_launch() {
    const ir::Question& question = problem_.question;
    for (unsigned d = 0; d < 3 && !question.global_size; ++d) {
      for (bool smaller = true; smaller;) {
        Sample candidate = best;
        ir::Geometry& shape = candidate.shape;
        if (shape.global[d] == shape.local[d] && !question.local_size)
          shape.local[d] = (shape.local[d] + 1) / 2;
        shape.global[d] = (shape.global[d] / shape.local[d] + 1) / 2 * shape.local[d];
        candidate.focus[d] = 0;
        smaller = shape != best.shape && candidate.meets_relations() && accept(candidate);
      }
    }
  }

  // Inputs that are tied to others stay as they are, and so do the integers that say how large things are.
  void read_inputs() {
    const ir::Question& question = problem_.question;
    inputs_.clear();
    std::set<Place> seen;
    for (executor::Machine& machine : runner_.machines()) {
      for (const Datum& datum : machine.memory().inputs_read()) {
        if (!seen.insert(datum.place).second || question.shape(datum.place.object) != ir::Shape::any ||
            question.is_related(datum.place))
          continue;
        best.pinned[datum.place] = datum.bits;
        const ir::Object& object = problem_.model.kernel.objects[datum.place.object];
        if (object.role != ir::Role::sampler &&
            (ir::is_float(datum.scalar.type) || object.role != ir::Role::value))
          inputs_.push_back(datum);
      }
    }
  }

  // It gets the same values, in the order in which it reads them.
  void move_to_first_work_item() {
    const std::vector<Datum> values = runner_.machine(0).memory().inputs_read();
    Sample candidate = best;
    candidate.focus = {};
    runner_.run_first(runner_.ieee(), candidate, runner_.focus_of(candidate));
    const std::vector<Datum> places = runner_.machine(0).memory().inputs_read();
    if (!std::ranges::equal(values, places, [](const Datum& a, const Datum& b) {
          return a.place.object == b.place.object && a.scalar.type == b.scalar.type;
        }))
      return;
    for (std::size_t i = 0; i < places.size(); ++i) candidate.pinned[places[i].place] = values[i].bits;
    if (accept(candidate)) read_inputs();
  }

  // A boundary is reached by one input, so all the others can be plain.
  void steer_from_plain_values(const Boundary& boundary) {
    const auto is_long = [](const Datum& datum) {
      return ir::is_float(datum.scalar.type) && digits_of(datum) > plain_digits;
    };
    if (std::ranges::count_if(inputs_, is_long) < 2) return;
    Random random{10};
    bool found = false;
    const std::uint64_t end = end_ - how_.steps / 2;
    for (unsigned attempt = 0; attempt < tries_at_boundary && !found && runner_.spent < end; ++attempt) {
      Sample start = best;
      for (const Datum& datum : inputs_) {
        const Real moved = datum.scalar.value(datum.bits) * (attempt < 4 ? 1 : 0.8L + 0.4L * random.unit());
        const Real plain = rounded_to(moved, 1 + attempt % 2);
        if (is_long(datum) && allows(datum, plain)) start.pinned[datum.place] = datum.scalar.bits(plain);
      }
      steer(problem_, runner_, boundary, std::move(start), random, [&](const Sample& sample) {
        found = accept(sample);
        return !found;
      });
    }
    if (found) read_inputs();
  }

  // Each term of a long sum may matter to its last bit, although two of them alone would do as well.
  void keep_a_pair() {
    std::vector<Datum*> data;
    for (Datum& datum : inputs_)
      if (!is_parameter(datum) && allows(datum, 0)) data.push_back(&datum);
    for (std::size_t at = 0; at < pairs_tried && data.size() > pairs_tried; ++at) {
      Sample candidate = best;
      for (std::size_t i = 0; i < data.size(); ++i)
        if (i != at && i != at + 1) candidate.pinned[data[i]->place] = 0;
      if (!accept(candidate)) continue;
      for (Datum* datum : data) datum->bits = best.pinned[datum->place];
      return;
    }
  }

  // Data goes to zero in ever smaller batches. A parameter of zero would make the case look contrived.
  void clear_in_batches() {
    for (std::size_t batch = inputs_.size() / 2; batch > 1; batch /= 2) {
      for (std::size_t at = 0; at < inputs_.size() && runner_.spent <= end_; at += batch) {
        const std::span part = std::span(inputs_).subspan(at, std::min(batch, inputs_.size() - at));
        Sample candidate = best;
        for (const Datum& datum : part)
          if (!is_parameter(datum) && allows(datum, 0)) candidate.pinned[datum.place] = 0;
        if (candidate.pinned == best.pinned || !accept(candidate)) continue;
        for (Datum& datum : part) datum.bits = best.pinned[datum.place];
      }
    }
  }

  void simplify(Datum& datum) {
    const Real value = datum.scalar.value(datum.bits);
    std::vector<Real> plainer{is_parameter(datum) ? 1.0L : 0.0L, 1, std::fabs(value) < 1 ? 0.1L : 2};
    for (unsigned digits = 1; digits <= plain_digits; ++digits) plainer.push_back(rounded_to(value, digits));
    for (const Real other : plainer) {
      const Bits bits = datum.scalar.bits(other);
      if (bits == datum.bits || value == 0 || runner_.spent > end_) return;
      if (!allows(datum, other)) continue;
      Sample candidate = best;
      candidate.pinned[datum.place] = bits;
      if (!accept(candidate)) continue;
      datum.bits = bits;
      return;
    }
  }

  const Problem& problem_;
  PairRunner& runner_;
  const Shrinking& how_;
  std::uint64_t end_;
  std::vector<Datum> inputs_;
};

}  // namespace

Real rounded_to(Real value, unsigned digits) {
  if (value == 0 || !std::isfinite(value)) return value;
  const Real unit = std::pow(10.0L, std::floor(std::log10(std::fabs(value))) + 1 - digits);
  return std::rint(value / unit) * unit;
}

unsigned digits_of(const Datum& datum) {
  const Real value = datum.scalar.value(datum.bits);
  if (value == 0 || !std::isfinite(value)) return 0;
  unsigned digits = 1;
  while (digits < 20 && datum.scalar.bits(rounded_to(value, digits)) != datum.bits) ++digits;
  return digits;
}

Sample shrink(const Problem& problem, PairRunner& runner, Sample sample, const Shrinking& how) {
  Shrinker shrinker(problem, runner, std::move(sample), how);
  shrinker.run();
  return std::move(shrinker.best);
}

}  // namespace cldrift::checker
