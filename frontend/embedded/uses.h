// Follows a string through the file that holds it, to the texts that the host makes of it.
#pragma once

#include <set>

#include "frontend/embedded/variables.h"

namespace cldrift::frontend::embedded {

struct Uses {
  Use use = Use::as_written;
  std::set<Parts> texts;  // for any other use, just the string
  std::string name;       // of the first variable or macro that holds it
  std::set<Outlet> outlets;
  std::optional<std::size_t> lost_at;  // a token beyond which the text is not followed, and may be changed
  bool is_appended = false;
  bool has_fixed_size = false;
};

// It is shown or measured, and goes no further.
bool is_looked_at(std::size_t mention, const Syntax& code);

// `has_kernel` is by the index of a string.
Uses uses_of(std::size_t index, const std::vector<String>& strings, const std::vector<bool>& has_kernel,
             const Syntax& syntax, Certainty certainty = Certainty::known);

}  // namespace cldrift::frontend::embedded
