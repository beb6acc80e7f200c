#include "math/library.h"

#include <algorithm>
#include <array>

namespace cldrift::math {

// host.cl defines these.
#define EVALUATED(name, ...)               \
  extern "C" Evaluate<float> name##_float; \
  extern "C" Evaluate<double> name##_double;
#define OTHER(...)
#include "functions.inc"
#undef EVALUATED
#undef OTHER

namespace {

constexpr std::pair<std::string_view, std::string_view> header[]{
#include "header.inc"
};

constexpr Function row(std::string_view name, std::string_view replaces, std::string_view error,
                       std::string_view subnormals, Evaluate<float>* of_floats = nullptr,
                       Evaluate<double>* of_doubles = nullptr) {
  return {name, replaces, error == "0.5", subnormals == "same", of_floats, of_doubles};
}

constexpr std::array table{
#define EVALUATED(name, evaluation, ...) row(#name, __VA_ARGS__, name##_float, name##_double),
#define OTHER(name, ...) row(#name, __VA_ARGS__),
#include "functions.inc"
#undef EVALUATED
#undef OTHER
};

std::vector<Section> read_sections() {
  constexpr std::string_view mark = "\n// section ";
  std::vector<Section> all;
  std::string_view rest = header_text();
  for (std::size_t at = rest.find(mark); at != std::string_view::npos; at = rest.find(mark)) {
    rest.remove_prefix(at + mark.size());
    std::vector<std::string_view> words;
    for (char after = ' '; after == ' ';) {
      words.push_back(rest.substr(0, rest.find_first_of(" \n")));
      after = rest[words.back().size()];
      rest.remove_prefix(words.back().size() + 1);
    }
    all.push_back({words[0],
                   {words.begin() + std::min(std::ssize(words), std::ptrdiff_t{2}), words.end()},
                   rest.substr(0, rest.find("\n\n") + 1)});
  }
  return all;
}

}  // namespace

std::string_view header_text() { return header[0].second; }

std::span<const Section> sections() {
  static const std::vector<Section> all = read_sections();
  return all;
}

std::vector<const Section*> closure_of(std::vector<std::string> names) {
  std::vector<const Section*> needed;
  for (auto section = sections().rbegin(); section != sections().rend(); ++section) {
    if (std::ranges::count(names, section->name) == 0) continue;
    needed.push_back(&*section);
    names.insert(names.end(), section->needs.begin(), section->needs.end());
  }
  std::ranges::reverse(needed);
  return needed;
}

std::span<const Function> functions() { return table; }

const Function* function_for(std::string_view stem) {
  const auto* found = std::ranges::find(table, stem, &Function::stem);
  return found != table.end() ? found : nullptr;
}

}  // namespace cldrift::math
