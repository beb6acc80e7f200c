// Both platforms' values at a site, as one input of a witness moves across the boundary.
#include <algorithm>
#include <cmath>

#include "checker/diagnose/records.h"
#include "checker/diagnose/source_names.h"
#include "checker/witness/concretise.h"
#include "checker/witness/minimise_inputs.h"

namespace cldrift::checker {
namespace {

using executor::Datum;
using executor::Event;

constexpr std::int64_t reach = 12;  // in floats, to each side
constexpr std::size_t max_inputs_tried = 8;

class Sweeper {
 public:
  Sweeper(const Problem& problem, PairRunner& runner, const Replayed& witness)
      : problem_(problem), runner_(runner), witness_(witness), launch_(witness.launch) {
    limits_.only = witness.divergence.item;
  }

  // The longest number is the likeliest to have been steered.
  std::optional<report::Sweep> run() {
    const Divergence& divergence = witness_.divergence;
    for (const Event& event : run_on(0).events) {
      if (event.op != divergence.site || event.item != divergence.item) continue;
      if (event.left == divergence.events[0].left && event.right == divergence.events[0].right) break;
      ++instance_;
    }
    std::vector<Datum> inputs = runner_.machine(0).memory().inputs_read();
    std::erase_if(
        inputs, [](const Datum& datum) { return !ir::is_float(datum.scalar.type) || digits_of(datum) == 0; });
    std::ranges::stable_sort(inputs, std::greater(), digits_of);
    for (const Datum& input : std::span(inputs).first(std::min(inputs.size(), max_inputs_tried))) {
      const std::array ends{value_at(input, -reach, 0), value_at(input, reach, 0)};
      if (ends[0] == ends[1] || (std::isnan(ends[0]) && std::isnan(ends[1]))) continue;
      report::Sweep sweep{name_at(problem_.model.kernel, launch_, input.place)};
      for (std::int64_t step = -reach; step <= reach; ++step) {
        sweep.at.push_back(ir::float_value(input.scalar.type, moved(input, step)));
        for (std::size_t run = 0; run < 2; ++run) sweep.values.at(run).push_back(value_at(input, step, run));
      }
      return sweep;
    }
    return std::nullopt;
  }

 private:
  static Bits moved(const Datum& input, std::int64_t step) {
    return ir::from_rank(input.scalar.type, ir::rank_of(input.scalar.type, input.bits) + step);
  }

  const executor::Outcome& run_on(std::size_t run) {
    return runner_.run_first(*witness_.pair.at(run), inputs_, limits_);
  }

  double value_at(const Datum& input, std::int64_t step, std::size_t run) {
    put(launch_.arguments[input.place.object], {input.place, input.scalar, moved(input, step)});
    const double value = observe(run_on(run));
    put(launch_.arguments[input.place.object], input);
    return value;
  }

  // A decision shows the operand that differs, and anything else what is stored.
  double observe(const executor::Outcome& outcome) {
    const Divergence& divergence = witness_.divergence;
    if (divergence.kind != Divergence::Kind::decision) {
      const Gap& gap = divergence.gaps.at(0);
      const executor::Value value = runner_.machine(0).memory().peek(gap.place, gap.scalar.type);
      return outcome.ending == executor::Ending::cleanly ? static_cast<double>(gap.scalar.value(value.bits))
                                                         : std::nan("");
    }
    std::size_t skip = instance_;
    const auto event = std::ranges::find_if(outcome.events, [&](const Event& each) {
      return each.op == divergence.site && each.item == divergence.item && skip-- == 0;
    });
    const ir::Kernel& kernel = problem_.model.kernel;
    const ir::Type type = kernel[kernel[divergence.site].args[0]].type;
    if (event == outcome.events.end() || !ir::is_float(type)) return std::nan("");
    const bool right = divergence.events[0].left == divergence.events[1].left &&
                       divergence.events[0].right != divergence.events[1].right;
    return ir::float_value(type, right ? event->right : event->left);
  }

  const Problem& problem_;
  PairRunner& runner_;
  const Replayed& witness_;
  ir::Launch launch_;
  executor::LaunchInputs inputs_{launch_};
  executor::Limits limits_ = runner_.whole_launch();
  std::size_t instance_ = 0;
};

}  // namespace

std::optional<report::Sweep> sweep(const Problem& problem, PairRunner& runner, const Replayed& witness) {
  return Sweeper(problem, runner, witness).run();
}

}  // namespace cldrift::checker
