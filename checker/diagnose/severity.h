// How much a difference matters, from what it does to the results and how ordinary its inputs are.
#pragma once

#include "checker/witness/pair_runner.h"
#include "report/report.h"

namespace cldrift::checker {

using report::Severity;

// How often each binary exponent was seen.
using Exponents = std::map<int, std::uint64_t>;
// The upper quartile, since the smallest launches give results that are nothing but rounding.
Real usual(const Exponents& exponents, unsigned quartile = 3);

// These values, and all that is computed from them, also through memory.
ValueSet computed_from(const Model& model, std::vector<ValueId> values);
// The same, of all operations of a kind.
ValueSet following(const Model& model, bool (*is_start)(const ir::Op&));

// The usual magnitude of what the kernel stores in each result and of what each decision sees, learnt from
// the runs so far.
class Scales {
 public:
  explicit Scales(const Model& model);
  void learn(executor::Machine& machine);
  // The gap as a share of the larger value, or of the usual magnitude if that is larger still.
  Real relative(const Gap& gap) const;

  Real usual_result(ir::ObjectId result) const { return usual(results_[result]); }
  // The lower quartile, which is that of inputs near 1.
  Real small_operand(ValueId decision) const { return usual(operands_[decision], 1); }
  // In bits, of the narrowest arithmetic on the way to a gap.
  int precision_of(const Gap& gap) const;
  // Whether a function that is not continuous lies on the way to it.
  bool follows_a_step(const Gap& gap) const { return follows_steps_[gap.store]; }

 private:
  const Model& model_;
  ir::IndexVector<ir::ObjectId, Exponents> results_;
  ir::IndexVector<ValueId, Exponents> operands_;
  ValueSet follows_halves_;
  ValueSet follows_floats_;
  ValueSet follows_steps_;
};

// The two runs that a divergence came from are still on the runner.
struct Evidence {
  const Subject& subject;
  const Scales& scales;
  PairRunner& runner;
  const Divergence& divergence;
  Origin origin;
  bool sane;
  std::optional<ValueId> lost;  // the operation whose compensation the second platform spoils
};

// The severity that one pair of runs can show. How often it happens may then raise it: see `Tally`.
Severity severity_of(const Evidence& evidence);
// Steering, and a few random launches, go to sizes that say nothing of a host's.
inline constexpr Real largest_ordinary = 1024;
// Whether its floats are of ordinary size, and those passed by value are positive.
bool is_lifelike(const Evidence& evidence);
bool loses_half_the_digits(const Evidence& evidence);

// How often one site parted on inputs that nobody steered.
struct Tally {
  report::Frequency on_random;
  report::Frequency on_plain;
  unsigned plain_warnings = 0;
  unsigned random_warnings = 0;
  unsigned random_losses = 0;  // of half the digits
  Exponents gaps;              // the widest of each pair of runs

  Severity raise(Severity severity, Divergence::Kind kind) const;
  // Whether inputs that nobody steered give a warning again and again.
  bool recurs() const;
  // Whether chance could have put the share of plain inputs on the wrong side of the line for `high`.
  bool is_close(Severity severity, Divergence::Kind kind) const;
};

}  // namespace cldrift::checker
