// Queries over the real numbers, to Z3 and cvc5 in turns, within what one step of a check may spend.
#pragma once

#include "checker/verdicts.h"
#include "encoder/reals.h"

namespace cldrift::checker {

class RealQueries {
 public:
  explicit RealQueries(const Problem& problem);

  // Of all values. Two runs are taken to compute those in `doubtful` at different points.
  void take_facts(const bounds::Bounds& bounds, const ValueSet& doubtful);
  encoder::RealFact& fact(ValueId id) { return facts_.facts[id]; }

  // A term that is true of the runs which break a claim.
  using Goal = std::function<std::string(encoder::Reals&)>;
  // Deepens the slice while the goal can be met, and leaves it at the depth of the proof.
  bool refutes(encoder::Reals::Slice& slice, const Goal& goal);
  bool refutes_at_depth(const encoder::Reals::Slice& slice, const Goal& goal);

  bool is_spent() const { return queries_left_ == 0; }
  Engine engine() const { return engine_; }  // of the last proof

 private:
  encoder::Answer::Status ask(encoder::Reals& reals, const Goal& goal);

  const Problem& problem_;
  encoder::RealProblem facts_;
  unsigned queries_left_;
  Engine engine_ = Engine::z3;
};

}  // namespace cldrift::checker
