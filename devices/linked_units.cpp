#include "devices/linked_units.h"

#include <algorithm>

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "frontend/raw_tokens.h"

namespace cldrift::devices {
namespace {

using Names = std::set<std::string>;

constexpr unsigned max_rounds = 16;

bool is_whole(const RecordedSource& source) {
  return source.kernels.size() == source.names.size() &&
         std::ranges::none_of(source.kernels, [](const auto& entry) { return is_opaque(entry.second); });
}

// A unit's options: those on macros as directives, and the rest.
struct Split {
  std::string directives;
  Words rest;

  explicit Split(const Words& options) {
    for (auto at = options.begin(); at != options.end(); ++at) {
      if (!at->starts_with("-D") && !at->starts_with("-U")) {
        rest.push_back(*at);
        continue;
      }
      const bool defines = at->starts_with("-D");
      const llvm::StringRef macro =
          at->size() > 2 ? llvm::StringRef(*at).drop_front(2) : llvm::StringRef(*++at);
      const auto [name, value] = macro.split('=');
      directives += defines
                        ? fmt::format("#define {} {}\n", name.str(), macro.contains('=') ? value.str() : "1")
                        : fmt::format("#undef {}\n", name.str());
    }
  }
};

// One text has one set of options.
bool are_built_alike(const RecordedSource& a, const RecordedSource& b) {
  const auto meaning = [](const RecordedSource& unit) {
    const frontend::BuildOptions options = frontend::parse_build_options(Split(unit.options).rest);
    return std::tuple(options.for_clang, options.math, options.language_version);
  };
  return meaning(a) == meaning(b);
}

// Every macro that the unit touches is put back behind it, and so is the pragma.
std::string enclosed(const RecordedSource& unit, std::size_t index, const Names& renamed) {
  std::string text;
  for (const std::string& name : renamed)
    text += fmt::format("#define {0} {0}_of_unit_{1}\n", name, index + 1);
  text += Split(unit.options).directives + unit.file.text + "\n\n";
  Names macros;
  const std::vector<frontend::RawToken> tokens = frontend::raw_tokens(text);
  std::vector<const frontend::RawToken*> words;
  for (const frontend::RawToken& token : tokens) {
    if (token.starts_directive) words.clear();
    if (token.kind != frontend::RawToken::Kind::word ||
        (token.directive != "define" && token.directive != "undef"))
      continue;
    words.push_back(&token);
    if (words.size() == 2) macros.emplace(token.text);
  }
  std::string before = fmt::format("// Unit {} of the linked program.\n", index + 1);
  for (const std::string& name : macros) {
    before += fmt::format("#pragma push_macro(\"{}\")\n", name);
    text += fmt::format("#pragma pop_macro(\"{}\")\n", name);
  }
  return before + text + "#pragma OPENCL FP_CONTRACT DEFAULT\n";
}

// What two units each define for themselves, as a shared header's types and static functions.
Names defined_twice(const std::vector<frontend::Error>& errors, llvm::StringRef text) {
  const auto lines = llvm::to_vector(llvm::split(text, '\n'));
  Names names;
  for (const frontend::Error& error : errors) {
    if (!llvm::StringRef(error.message).contains("redefinition") || error.line == 0 ||
        error.line > lines.size())
      continue;
    const llvm::StringRef name = lines[error.line - 1].substr(error.column - 1).take_while([](char c) {
      return llvm::isAlnum(c) || c == '_';
    });
    if (!name.empty()) names.emplace(name);
  }
  return names;
}

}  // namespace

void link(RecordedSource& source, const std::vector<RecordedSource>& units, std::size_t own) {
  if (is_whole(source)) return;
  RecordedSource joined = source;
  joined.options = Split(source.options).rest;
  Names renamed;
  for (unsigned round = 0; round < max_rounds; ++round) {
    joined.file.text = enclosed(units[own], own, {});
    for (std::size_t i = 0; i < units.size(); ++i)
      if (i != own && are_built_alike(units[own], units[i]))
        joined.file.text += enclosed(units[i], i, renamed);
    const std::vector<frontend::Error> errors = joined.compile();
    if (errors.empty() && joined.kernels.size() >= source.kernels.size()) source = joined;
    const std::size_t known = renamed.size();
    renamed.merge(defined_twice(errors, joined.file.text));
    if (renamed.size() == known) break;
  }
  if (!is_whole(source))
    source.warnings.emplace_back(
        "may call into a linked unit that is left out, since it has other math options or cannot stand in "
        "one text with it");
}

}  // namespace cldrift::devices
