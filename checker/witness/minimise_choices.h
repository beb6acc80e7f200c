// The fewest departures that still have some effect.
#pragma once

#include <algorithm>
#include <span>

#include "fp_models/platform.h"

namespace cldrift::checker {

// Returns choices to those of `base`, in ever smaller batches, for as long as `holds` says yes to the result.
template <class Holds>
fp_models::Platform nearest_to(const fp_models::Platform& base, fp_models::Platform platform, Holds holds) {
  std::vector<fp_models::ChoiceId> suspects;
  for (const fp_models::ChoiceId id : platform.ids())
    if (platform[id] != base[id]) suspects.push_back(id);
  for (std::size_t batch = suspects.size(); batch > 0; batch = batch > 1 ? (batch + 1) / 2 : 0) {
    for (std::size_t at = 0; at < suspects.size();) {
      const std::size_t end = std::min(at + batch, suspects.size());
      fp_models::Platform fewer = platform;
      for (std::size_t i = at; i < end; ++i) fewer[suspects[i]] = base[suspects[i]];
      if (holds(fewer)) {
        platform = std::move(fewer);
        suspects.erase(suspects.begin() + static_cast<std::ptrdiff_t>(at),
                       suspects.begin() + static_cast<std::ptrdiff_t>(end));
      } else {
        at = end;
      }
    }
  }
  return platform;
}

}  // namespace cldrift::checker
