// These variables name libraries that were built for the machine's C library, which the archive's loader may
// be unable to load. The launcher renames them, and cldrift renames them back.
#pragma once

#include <array>
#include <cstdlib>
#include <utility>

namespace cldrift::support {

inline constexpr std::array hidden_variables{std::pair{"LD_PRELOAD", "CLDRIFT_HIDDEN_LD_PRELOAD"},
                                             std::pair{"LD_AUDIT", "CLDRIFT_HIDDEN_LD_AUDIT"}};

inline void move_variable(const char* from, const char* to) {
  if (const char* value = std::getenv(from)) {
    setenv(to, value, 1);
    unsetenv(from);
  }
}

}  // namespace cldrift::support
