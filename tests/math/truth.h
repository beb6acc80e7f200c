// The true value of each function, from the C library in a wider type, and a result's distance from it.
#pragma once

#include <functional>
#include <span>

#include "tests/math/table.h"

namespace cldrift::math {

// Gives the error of a function's results in ulps. It is infinite for a wrong special value, sign of zero or
// NaN.
template <class Real>
using Judge = std::function<double(std::span<const Real> in, std::span<const Real> out)>;

template <class Real>
Judge<Real> judge_of(const Function& function);

}  // namespace cldrift::math
