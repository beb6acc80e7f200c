// Brings the math library into a file whose edits call it. Hosts pass strings, so by default the file gets a
// copy of just the sections that it needs.
#pragma once

#include <set>
#include <span>

#include "math/library.h"
#include "repair/plan.h"

namespace cldrift::repair {

// `steps` are all that edit the file. It gives nothing if the file has what they need. It only ever adds
// text.
std::optional<Rewrite> math_block_for(std::span<const Step* const> steps, std::string_view saved);

// What becomes of the sections in a file that have other text than the library's.
struct Renewal {
  std::vector<Step> steps;      // for those that another release of `fix` wrote
  std::optional<Point> edited;  // the first of those that someone has changed since
};
Renewal renewal_of(const std::string& identity, std::string_view text);

// Those that someone has changed since `fix` wrote them. A fresh copy before one would hide it.
std::set<const math::Section*> edited_sections_in(std::string_view text);

// The whole lines between the marks of each block, also where a host's strings hold it.
std::vector<std::string_view> copied_lines_in(std::string_view saved);

}  // namespace cldrift::repair
