// The options of clBuildProgram.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/kernel.h"

namespace cldrift::frontend {

enum class Doubles : std::uint8_t { available, absent };

// What a compiler defines by itself. By default, that is what Clang does without any vendor's extensions.
struct Device {
  std::string kind;
  std::map<std::string, std::string> macros;  // beyond its kind's. An empty value leaves one undefined

  bool lacks(const std::string& macro) const { return macros.contains(macro) && macros.at(macro).empty(); }
  auto operator<=>(const Device&) const = default;
};

struct BuildOptions {
  std::vector<std::string> for_clang;  // macros, folders and forced includes
  ir::MathOptions math;
  unsigned language_version = 120;
  bool unoptimised = false;
  std::vector<ir::SourceFile> edited_headers;  // these stand in for the files of the same paths
  std::optional<Doubles> doubles;              // if it is known already which kind of device the file needs
  Device device;
};

// A word that holds several options is split, as clBuildProgram splits its string.
std::vector<std::string> split_options(const std::vector<std::string>& words);
// Whether the word is one by itself, without a value after it.
bool is_build_option(const std::string& word);
// Throws ir::InputError at a word that is no build option.
BuildOptions parse_build_options(const std::vector<std::string>& words);

}  // namespace cldrift::frontend
