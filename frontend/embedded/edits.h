// From edits of a program's text to edits of the host that holds it.
#pragma once

#include "frontend/embedded/programs.h"

namespace cldrift::frontend::embedded {

struct Edit {
  unsigned begin = 0;
  unsigned end = 0;
  std::string text;

  auto operator<=>(const Edit&) const = default;
};

// The edits are in order, and do not overlap.
std::string applied(std::string_view text, const std::vector<Edit>& edits);

// The same edits with the host's escapes and ends of lines. Gives nothing unless the edited host, read again,
// holds the edited program and is the same in all else.
std::optional<std::vector<Edit>> in_host(const Program& program, const std::vector<Edit>& edits);

}  // namespace cldrift::frontend::embedded
