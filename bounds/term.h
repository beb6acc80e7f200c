// How a finite float was computed, as an exact formula over earlier values and rounding errors. Ranges forget
// how values are related, and terms keep it: two uses of one term are one number, in each run.
#pragma once

#include <memory>

#include "bounds/abstract_value.h"

namespace cldrift::bounds {

// What holds of a finite number in two runs.
struct Known {
  Range range = nothing;
  Real gap = 0;
  Real relative = 0;

  static Known of(const AbstractValue& fact) { return {fact.range, fact.gap, fact.relative}; }
  bool is_constant() const { return is_point(range) && gap == 0; }
  bool operator==(const Known&) const = default;
};

Known sum_of(const Known& a, const Known& b);
Known product_of(const Known& a, const Known& b);
Known either_of(const Known& a, const Known& b);
Known both_of(const Known& a, const Known& b);
// Zero times an unbounded gap is zero.
inline Real scaled(Real size, Real gap) { return size == 0 || gap == 0 ? 0 : up(size * gap); }

// What is added to a number.
struct Error {
  Range range{};
  Real gap = 0;              // between the two runs' errors
  Real share = infinity;     // it is at most this part of the number
  Real relative = infinity;  // what it adds to the relative gap

  // One that each run makes by itself, unless they are sure to make it `alike`.
  static Error rounding(Real size, Real share, bool alike);
};

struct Term;
using TermPtr = std::shared_ptr<const Term>;

// A term, with what the guards had shown of it where it was used.
struct Use {
  TermPtr term;
  Known known;
};

struct Term {
  enum class Kind : std::uint8_t {
    leaf,
    sum,
    product,
    reciprocal,
    root,
    perturbed,  // its part, and the error
    either,     // one of its parts, the same one in both runs
    like,       // some other number, whose range and gaps are no worse than the worst of its parts'
    series,     // a loop's variable. The parts are those of `Series`
  };
  // The value that it has; and how it came about: from a start, by repeating a step that uses a leaf for it.
  enum Series : std::uint8_t { value, start, step, self };

  Kind kind = Kind::leaf;
  std::vector<Use> parts;
  Error error;
  // Two of `either` with one label take parts at the same position, and two of `series` equally many steps.
  std::uint64_t label = 0;
  Real steps = 0;
  std::uint64_t serial = 0;  // in the order of their making
  unsigned depth = 0;
};

class Terms {
 public:
  TermPtr leaf() { return make({}); }
  Use leaf(const Known& known) { return {leaf(), known}; }
  Use number(Real value) { return leaf({{value, value}}); }
  Use sum(const Use& a, const Use& b);
  Use product(const Use& a, const Use& b);
  Use negated(const Use& a) { return product(number(-1), a); }
  Use reciprocal(const Use& a);
  Use root(const Use& a);
  Use perturbed(const Use& a, const Error& error);
  Use either(std::vector<Use> parts, std::uint64_t label = 0);
  Use like(std::vector<Use> parts);
  // A term that is too deep to be worth keeping becomes a leaf.
  TermPtr make(Term term);

  // Later than all that has been made.
  std::uint64_t next_serial() { return ++made_; }

 private:
  Use among(Term::Kind kind, std::vector<Use> parts, std::uint64_t label);

  std::uint64_t made_ = 0;
};

}  // namespace cldrift::bounds
