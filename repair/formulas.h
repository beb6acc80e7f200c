// Other ways to write one expression, which leave platforms fewer choices.
#pragma once

#include "repair/plan.h"

namespace cldrift::repair {

using frontend::Expression;

// The built-in that a `native_`, `half_` or `fast_` one approximates; or that one itself.
std::string standard_name(const std::string& name);

struct Formula {
  Step step;
  bool can_fuse = false;  // it has products that feed sums, and so needs a pragma
};

// Each gives nothing for an expression that it does not apply to, or cannot rewrite safely. None writes out
// a type or a value that another build may have otherwise, and none drops a comment.

// `mad`, a square and the like, in correctly rounded operations.
std::optional<Formula> written_out(const Expression& call);
// The standard function for a `native_`, `half_` or `fast_` one.
std::optional<Step> precise(const Expression& call);
// The math library's function for a quotient, a sampling or a built-in. `scalar` is the type that it is
// computed in, once the other edits are made.
std::optional<Step> portable(const Expression& expression, const std::string& scalar);
// `fma` for `mad`, or for a sum with a product.
std::optional<Step> fused(const Expression& expression);
std::optional<Step> saturated(const Expression& conversion);
// `min`, `max` and `clamp` in functions that are defined for every argument.
std::optional<Step> defined_everywhere(const Expression& call);
std::optional<Step> suffixed(const Expression& literal);
// The least normal number for a subnormal literal.
std::optional<Step> made_normal(const Expression& literal);
std::optional<Step> zeroed(const Expression& variable);
std::optional<Step> clamped(const Expression& call);

}  // namespace cldrift::repair
