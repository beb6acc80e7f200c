// Hard and random arguments. They come from exact operations only, so that every machine tries the same.
#pragma once

#include <cstdint>
#include <span>

#include "tests/math/table.h"

namespace cldrift::math {

template <class Real>
using Word = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

// Scatters the bits of a number.
constexpr std::uint64_t scramble(std::uint64_t bits) {
  for (int round = 0; round < 3; ++round)
    bits = (bits ^ bits >> 29) * 0x9e3779b97f4a7c15;  // 2^64 / golden ratio
  return bits ^ bits >> 32;
}

// The arguments of the sample with that number. The first samples are all pairs of special values.
template <class Real>
void choose_inputs(const Function& function, std::uint64_t number, std::span<Real> in);

}  // namespace cldrift::math
