// Relations between elements that share their unknowns, and values that meet them all.
#pragma once

#include <span>

#include "ir/question.h"

namespace cldrift::ir {

class ElementSystem {
 public:
  struct Unknown {
    Place place;  // within one element, or within an argument that is passed by value
    Scalar scalar;
    Range range;             // of every element
    bool is_shared = false;  // by all indices, as such an argument is
  };
  using Values = std::vector<Real>;  // one for each unknown

  // How readily a value gives way.
  enum class Grip : std::uint8_t { loose, firm, fixed };
  // Values that need not meet the relations yet.
  struct Draft {
    Values values;
    std::vector<Range> ranges;
    std::vector<Grip> grips;
    std::size_t first = 0;  // the unknown that is asked to move before the others
    Real depth = 0;         // in [0, 1): how far past the boundary a value moves, of the room that it has
  };

  ElementSystem(const Kernel& kernel, const Question& question, std::span<const ElementRelation> relations);

  const std::vector<Unknown>& unknowns() const { return unknowns_; }
  std::optional<std::size_t> index_of(Place within_element) const;
  // In exact arithmetic. No NaN or infinity meets a relation.
  bool holds(const Values& values) const;
  // Values near the draft's that meet all relations, if it finds any.
  std::optional<Values> repaired(const Draft& draft) const;
  // The same from many starts, anywhere in these ranges.
  std::optional<Values> solved(const std::vector<Range>& ranges) const;

  Values example;  // they meet all relations and the ranges of every element

 private:
  struct Term {
    Real factor = 0;
    std::vector<std::size_t> unknowns;
  };
  struct Row {
    std::vector<Term> terms;
    std::uint8_t relations = 0;
    std::vector<std::size_t> unknowns;

    Real sum(const Values& values) const;
    Relation side(const Values& values) const;
    bool holds(const Values& values) const { return (relations & side(values)) != 0; }
  };
  class Repair;

  std::vector<Unknown> unknowns_;
  std::vector<Row> rows_;
};

}  // namespace cldrift::ir
