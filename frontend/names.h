// The names that a text of OpenCL C defines and needs, as far as they show without compiling it.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace cldrift::frontend {

// All arms of its conditionals count.
struct Names {
  enum class Kind : std::uint8_t { macro, function, other };

  std::map<std::string, Kind> defined;  // outside functions; of a function, only with its body
  std::set<std::string> locals;         // variables, parameters and fields
  std::set<std::string> types;          // the words that stand where a declaration has its type
  std::set<std::string> needed;         // used outside conditionals' tests, and none of the first two
  std::set<std::string> tested;         // by a conditional
  std::vector<std::string> guards;      // macros without which a kernel is not compiled
  // The macros that open the arms of one conditional, for each with several.
  std::vector<std::vector<std::string>> alternatives;
};

Names names_in(const std::string& text);

// The start of a kernel's definition, perhaps of a template of one.
struct KernelHead {
  std::string name;  // empty if the text ends before it, or has a field in its place
  unsigned offset = 0;
};
std::vector<KernelHead> kernel_heads_in(const std::string& text);

// As a whole word, also in a comment.
bool mentions(std::string_view text, std::string_view name);

}  // namespace cldrift::frontend
