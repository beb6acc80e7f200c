// Where two runs of one launch part, and what that does to their results.
#pragma once

#include <array>
#include <vector>

#include "checker/dependence.h"
#include "executor/machine.h"

namespace cldrift::checker {

// One place in a result that the two runs left different.
struct Gap {
  executor::Place place;
  ir::Scalar scalar;
  std::array<ir::Bits, 2> bits{};
  ValueId store{};

  ir::Real value(std::size_t run) const { return scalar.value(bits.at(run)); }
  bool is_nonfinite_flip() const;
};

// The first difference in one work-item, or in one group if its work-items communicate.
struct Parting {
  enum class Kind : std::uint8_t { decision, nonfinite, drift };

  Kind kind = Kind::drift;
  ValueId site{};
  executor::Item item = 0;
  std::array<executor::Event, 2> events;  // of a decision
  std::vector<Gap> gaps;                  // all that follow from a decision; otherwise the one at `site`
  executor::Ending consequence = executor::Ending::cleanly;
};

// Gives nothing unless the two runs could be a witness: one ends cleanly, and the other too, or because of a
// flip.
std::vector<Parting> compare(const Model& model, executor::Machine& first, executor::Machine& second);

}  // namespace cldrift::checker
