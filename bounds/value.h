// One evaluation of an operation: its fact, and how it is related to others.
#pragma once

#include "bounds/term.h"
#include "ir/polynomial.h"

namespace cldrift::bounds {

// An integer or an address, as a polynomial in unknown integers. In each run, the two are equal modulo 2^64,
// the integer read as signed. A loop's variables are new unknowns on each trip, so none goes stale.
using Index = ir::Polynomial<std::uint32_t>;
using IndexPtr = std::shared_ptr<const Index>;

// Either relation may be missing. Only a float that is sure to be finite has a term.
struct Value {
  AbstractValue fact;
  TermPtr term;
  IndexPtr index;

  Use use() const { return {term, Known::of(fact)}; }
  bool has_index_of(const Value& other) const { return index && other.index && *index == *other.index; }
  void draw_on(const Known& known, Type type) {
    const Known both = both_of(Known::of(fact), known);
    fact.range = both.range;
    // Only `tighten` knows all that it takes to call two values the same.
    if (both.gap > 0) std::tie(fact.gap, fact.relative) = std::tie(both.gap, both.relative);
    fact.tighten(type);
  }
};

}  // namespace cldrift::bounds
