// NOLINT and NOLINTNEXTLINE comments. Unlike clang-tidy, a sentence that has the word silences nothing.
#pragma once

#include <optional>

#include "report/report.h"

namespace cldrift::driver {

struct Nolint {
  report::Place place;
  unsigned line = 0;  // the one that it speaks of
  std::string glob;   // one of the names in its brackets, or "*" if it has none

  bool covers(report::Check check) const;
  // Whether it is meant for cldrift, even if misspelt, rather than for another linter or for all.
  bool is_for_cldrift() const;
};

std::vector<Nolint> find_nolints(const ir::SourceFile& file);

}  // namespace cldrift::driver
