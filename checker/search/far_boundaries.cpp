#include "checker/search/far_boundaries.h"

#include <algorithm>
#include <cmath>

#include "checker/search/gap_trial.h"
#include "checker/search/pursue.h"
#include "checker/witness/boundary_search.h"

namespace cldrift::checker {
namespace {

constexpr unsigned max_draws = 64;
constexpr unsigned patience = 200;  // in tries
constexpr unsigned steerings = 4;

class Approach {
 public:
  explicit Approach(SearchState& state) : state_(state), runner_(state.runner), mutator_(state, random_) {
    for (Platform& platform : typical_platforms(state.problem.model))
      others_.push_back(std::make_shared<CompiledPlatform>(runner_.prepare(std::move(platform))));
  }

  void run(ValueId decision, std::uint64_t steps) {
    const std::uint64_t end = runner_.spent + steps;
    while (runner_.spent < end && state_.verdicts.is_open(decision) && !others_.empty()) {
      const std::optional<Sample> near = nearest(decision, end);
      if (!near) return;
      for (unsigned i = 0; i < steerings && runner_.spent < end; ++i) cross(decision, *near);
    }
  }

 private:
  // The least distance between the two operands, in the first run. It is infinite if none compares them.
  Real margin(ValueId decision, const Sample& sample) {
    const executor::Outcome& outcome = runner_.run_first(runner_.ieee(), sample, runner_.focus_of(sample));
    const ir::Kernel& kernel = state_.problem.model.kernel;
    const ir::Scalar operand{kernel[kernel[decision].args[0]].type};
    Real least = ir::infinity;
    for (const executor::Event& event : outcome.events)
      if (event.op == decision && outcome.ending == executor::Ending::cleanly)
        least = std::fmin(least, std::fabs(operand.value(event.left) - operand.value(event.right)));
    return least;
  }

  // Keeps each change, of one input or of whole buffers, that narrows the margin.
  std::optional<Sample> nearest(ValueId decision, std::uint64_t end) {
    GapTrial best{Sample(state_.subject), {others_[0], others_[0]}};
    Real least = ir::infinity;
    for (unsigned draw = 0; draw < max_draws && std::isinf(least) && runner_.spent < end; ++draw) {
      best.sample = draw_sample(state_.subject, random_, 1 + 2 * static_cast<unsigned>(random_.below(16)));
      least = margin(decision, best.sample);
    }
    if (std::isinf(least)) return std::nullopt;
    std::vector<executor::Datum> inputs = runner_.machine(0).memory().inputs_read();
    const std::uint64_t stop = runner_.spent + (end - std::min(end, runner_.spent)) / 2;
    for (unsigned idle = 0; idle < patience && least > 0 && runner_.spent < stop; ++idle) {
      GapTrial trial = best;
      mutator_.change(trial, inputs, Mutator::Reach::elements);
      const Real next = margin(decision, trial.sample);
      if (next >= least || !trial.sample.meets_relations()) continue;
      if (next < least * 0.99L) idle = 0;
      least = next;
      best = std::move(trial);
      inputs = runner_.machine(0).memory().inputs_read();
    }
    return best.sample;
  }

  void cross(ValueId decision, const Sample& near) {
    steer(state_.problem, runner_, {decision, *random_.pick(others_)}, near, random_,
          [&](const Sample& sample) {
            for (const std::shared_ptr<const CompiledPlatform>& other : others_)
              pursue(state_, {sample, {&runner_.ieee(), other.get()}, Origin::steered, Engine::search});
            return state_.verdicts.is_open(decision);
          });
  }

  SearchState& state_;
  PairRunner& runner_;
  Random random_{22};
  Mutator mutator_;
  std::vector<std::shared_ptr<const CompiledPlatform>> others_;
};

}  // namespace

// Without a range, one input can mostly go as far as it takes.
void search_far_boundaries(SearchState& state) {
  std::vector<ValueId> open = state.verdicts.open_decisions();
  std::erase_if(open, [&](ValueId id) { return state.problem.model.kernel[id].code != ir::Opcode::fcmp; });
  if (open.empty() || !state.problem.question.restricts_any()) return;
  Approach approach(state);
  for (const ValueId decision : open)
    approach.run(decision, 2 * state.problem.budget.search_steps / open.size());
}

}  // namespace cldrift::checker
