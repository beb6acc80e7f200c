#include "driver/project/definitions.h"

#include "frontend/raw_tokens.h"

namespace cldrift::driver {
namespace {

using frontend::embedded::is_one_of;

// OpenCL C has neither classes nor the standard headers.
bool is_for_host(const std::string& text) {
  int depth = 0;
  const std::vector<frontend::RawToken> tokens = frontend::raw_tokens(text);
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    const frontend::RawToken& token = tokens[at];
    if (token.directive.starts_with("if") && token.text != "ifndef" && tokens[at - 1].starts_directive)
      ++depth;
    if (token.closes_conditional() && depth > 0) --depth;
    if (depth == 0 && (is_one_of(token.text, {"::", "namespace", "template", "__global__", "__device__"}) ||
                       (token.directive == "include" && token.text == "<")))
      return true;
  }
  return false;
}

}  // namespace

std::size_t shared_folders(const std::string& a, const std::string& b) {
  const support::Path first = support::full_path(a).parent_path();
  const support::Path second = support::full_path(b).parent_path();
  return std::distance(first.begin(),
                       std::mismatch(first.begin(), first.end(), second.begin(), second.end()).first);
}

Definitions::Definitions(const Project& project) {
  std::map<std::string, bool> is_header;
  for (const auto& [name, path] : project.files_by_name)
    if (is_one_of(path.extension().string(), {".h", ".hpp", ".clh", ".inc", ".inl"})) is_header[path] = true;
  for (const Unit& unit : project.all_units)
    if (!unit.program && !unit.is_stdin) is_header[unit.path] = false;
  for (const auto& [path, header] : is_header) {
    try {
      if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) continue;
      const std::string text = frontend::read_source(path);
      if (header && is_for_host(text)) continue;
      const File& file = files_[path] = {frontend::names_in(text), !frontend::kernel_heads_in(text).empty()};
      for (const auto& [name, kind] : file.names.defined) by_name_.emplace(name, path);
    } catch (const ir::InputError&) {  // NOLINT(bugprone-empty-catch): then it defines nothing
    }
  }
}

Words Definitions::files_with(const std::string& name, const std::string& user) const {
  Words files;
  for (auto [at, last] = by_name_.equal_range(name); at != last; ++at)
    if (at->second != user) files.push_back(at->second);
  std::ranges::stable_sort(files, std::greater(),
                           [&](const std::string& file) { return shared_folders(file, user); });
  return files;
}

}  // namespace cldrift::driver
