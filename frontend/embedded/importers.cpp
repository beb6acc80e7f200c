#include "frontend/embedded/importers.h"

#include <algorithm>
#include <filesystem>

#include "frontend/embedded/uses.h"

namespace cldrift::frontend::embedded {
namespace {

class Importer {
 public:
  Importer(const ir::SourceFile& file, Language language)
      : file_(file),
        tokens_(tokens_of(file.text, language)),
        code_(tokens_, file.text, language),
        strings_(strings_in(tokens_, language)) {}

  Use use_of(const Program& program) const {
    const std::filesystem::path home = program.host->file.path;
    for (const auto& [name, is_read_at_home] : program.holders) {
      if (code_.is_cpp() && is_read_at_home && file_.text.find(home.filename()) == std::string::npos)
        continue;
      const std::string module = home.stem() == "__init__" ? home.parent_path().filename() : home.stem();
      for (const Span& span : code_.is_cpp() ? linked(name) : imported(name, module))
        if (const Use use = use_at(span, program); use != Use::as_written) return use;
    }
    return Use::as_written;
  }

 private:
  bool follows_in_statement(std::size_t at, std::string_view word) const {
    while (!code_.is(--at, {"", ";", "{", "}"}))
      if (code_.text(at) == word) return true;
    return false;
  }

  // A parameter or a variable of the file's own hides the name.
  bool is_hidden(std::size_t mention) const {
    const Syntax::Function* function = code_.function_around(mention);
    return std::ranges::any_of(code_.mentions(code_.text(mention)), [&](std::size_t at) {
      if (function != nullptr && std::ranges::count(function->parameters, at) != 0) return true;
      const Syntax::Function* own = code_.function_around(at);
      return (own == function || own == nullptr) && code_.text(at - 1) != "." &&
             code_.text(code_.text(at + 1) == "[" ? code_.closing(at + 1) + 1 : at + 1) == "=";
    });
  }

  std::vector<Span> linked(std::string_view name) const {
    std::vector<Span> spans;
    for (const std::size_t at : code_.mentions(name)) {
      const bool is_parameter = std::ranges::any_of(code_.functions(), [&](const Syntax::Function& function) {
        return std::ranges::count(function.parameters, at) != 0;
      });
      if (!is_parameter && !code_.is(at - 1, {".", "->"}) && !follows_in_statement(at, "extern") &&
          !is_hidden(at))
        spans.push_back(with_neighbours(at));
    }
    return spans;
  }

  std::vector<Span> imported(std::string_view name, std::string_view module) const {
    std::set<std::string_view> modules;
    std::set<std::string_view> names;
    for (const std::size_t at : code_.mentions(module)) {
      if (follows_in_statement(at, "import")) modules.insert(alias_of(at));
      if (code_.text(at + 1) != "import" || !follows_in_statement(at, "from")) continue;
      for (std::size_t each = at + 2; !code_.is(each, {"", ";"}); ++each)
        if (code_.is(each, {name, "*"})) names.insert(code_.text(each) == "*" ? name : alias_of(each));
    }
    std::vector<Span> spans;
    for (const std::size_t at : code_.mentions(name))
      if (tokens_[at].literal ? !modules.empty()
                              : code_.text(at - 1) == "." && modules.contains(code_.text(at - 2)))
        spans.push_back(with_neighbours(at));
    for (const std::string_view own : names)
      for (const std::size_t at : code_.mentions(own))
        if (code_.text(at - 1) != "." && !follows_in_statement(at, "import"))
          spans.push_back(with_neighbours(at));
    return spans;
  }

  std::string_view alias_of(std::size_t at) const {
    return code_.text(code_.text(at + 1) == "as" ? at + 2 : at);
  }

  // With the names that qualify it, and the arguments of its call.
  Span with_neighbours(std::size_t at) const {
    Span span{at, (code_.text(at + 1) == "(" ? code_.closing(at + 1) : at) + 1};
    while (code_.is(span.first - 1, {".", "::"}) && code_.is_name(span.first - 2)) span.first -= 2;
    return span;
  }

  // As a macro may stand beside a literal, or beside another macro.
  bool has_adjacent_text(Span span) const {
    return tokens_[span.first - 1].literal || tokens_[span.end].literal || code_.is_name(span.end) ||
           (code_.is_name(span.first - 1) && code_.is(span.first - 2, {"=", "(", "return"}));
  }

  // The mention is followed as if the string stood there.
  Use use_at(Span span, const Program& program) const {
    if (tokens_[span.first].literal) return Use::joined;  // a field of an f-string
    if (code_.is_cpp() && has_adjacent_text(span)) return Use::joined;
    std::vector<String> strings = strings_;
    const auto place = std::ranges::lower_bound(strings, span.first, {}, &String::first);
    const std::size_t index = place - strings.begin();
    strings.insert(place, {span.first, span.end, program.source.text});
    std::vector<bool> has_kernel(strings.size());
    has_kernel[index] = true;
    const Uses uses = uses_of(index, strings, has_kernel, code_);
    return uses.texts == std::set<Parts>{{index}} ? uses.use : Use::joined;
  }

  const ir::SourceFile& file_;
  Tokens tokens_;
  Syntax code_;
  std::vector<String> strings_;
};

}  // namespace

void follow_into(const ir::SourceFile& importer, Programs& programs) {
  const std::optional<Language> language = language_of(importer.path);
  if (!language) return;
  std::optional<Importer> file;
  for (std::shared_ptr<const Program>& program : programs) {
    const std::string& home = program->host->file.path;
    if (program->use != Use::as_written || home == importer.path || language_of(home) != language ||
        std::ranges::none_of(program->holders, [&](const auto& holder) {
          return importer.text.find(holder.first) != std::string::npos;
        }))
      continue;
    if (!file) file.emplace(importer, *language);
    const Use use = file->use_of(*program);
    if (use == Use::as_written) continue;
    const auto changed = std::make_shared<Program>(*program);
    changed->use = use;
    changed->user = importer.path;
    program = changed;
  }
}

}  // namespace cldrift::frontend::embedded
