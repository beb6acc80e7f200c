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

  bool changes(const Program& program) const {
    const std::filesystem::path home = program.host->file.path;
    for (const auto& [name, is_read_at_home] : program.holders)
      for (const Span& span : code_.is_cpp() ? linked(name, home, is_read_at_home) : imported(name, home))
        if (is_changed_at(span, program)) return true;
    return false;
  }

 private:
  bool follows_in_statement(std::size_t at, std::string_view word) const {
    while (!code_.is(--at, {"", ";", "{", "}"}))
      if (code_.text(at) == word) return true;
    return false;
  }

  bool declares(std::size_t at) const {
    if (!code_.is_cpp()) return code_.text(at + 1) == "=" && code_.is(at - 1, {"", ";"});
    const bool follows_type = code_.is_name(at - 1) || code_.is(at - 1, {"*", ">"});
    return follows_type && !follows_in_statement(at, "=") && code_.is(at + 1, {"=", ";", "[", "{"}) &&
           !follows_in_statement(at, "extern");
  }

  // By a parameter or a variable of the file's own. In Python, a module's own variable may replace the
  // import.
  bool is_hidden(std::size_t mention, std::string_view name) const {
    if (code_.is(mention - 1, {".", "->", "::"})) return false;
    const Syntax::Function* function = code_.function_around(mention);
    return std::ranges::any_of(code_.mentions(name), [&](std::size_t at) {
      if (std::ranges::any_of(code_.functions(), [&](const Syntax::Function& each) {
            return (&each == function || at == mention) && std::ranges::count(each.parameters, at) != 0;
          }))
        return true;
      const Syntax::Function* own = code_.function_around(at);
      return declares(at) && (own == nullptr ? code_.is_cpp() : own == function);
    });
  }

  // A header may declare what the source file of the same name defines.
  std::vector<Span> linked(std::string_view name, const std::filesystem::path& home,
                           bool is_read_at_home) const {
    const auto is_extern = [&](std::size_t at) { return follows_in_statement(at, "extern"); };
    const bool includes = file_.text.find(home.stem().string() + ".") != std::string::npos;
    if (is_read_at_home && !includes && std::ranges::none_of(code_.mentions(name), is_extern)) return {};
    std::vector<Span> spans;
    for (const std::size_t at : code_.mentions(name))
      if ((includes || !code_.is(at - 1, {".", "->"})) && !is_extern(at) && !is_hidden(at, name))
        spans.push_back(with_neighbours(at));
    return spans;
  }

  // A package may pass on the names of its modules. A module beside the importer hides others of its name.
  std::vector<Span> imported(std::string_view name, const std::filesystem::path& home) const {
    const std::filesystem::path beside = std::filesystem::path(file_.path).parent_path() / home.filename();
    if (std::error_code ignored; std::filesystem::exists(beside, ignored) &&
                                 !std::filesystem::equivalent(beside, home, ignored) &&
                                 code_.mentions(home.parent_path().filename().string()).empty())
      return {};
    bool is_imported = false;
    std::set<std::string_view> names;
    for (const std::string module : {home.stem(), home.parent_path().filename()})
      for (const std::size_t at : code_.mentions(module)) {
        is_imported |= follows_in_statement(at, "import") || follows_in_statement(at, "from");
        if (code_.text(at + 1) != "import") continue;
        for (std::size_t each = at + 2; !code_.is(each, {"", ";"}); ++each)
          if (code_.is(each, {name, "*"})) names.insert(code_.text(each) == "*" ? name : alias_of(each));
      }
    std::vector<Span> spans;
    for (const std::size_t at : code_.mentions(name))
      if (is_imported &&
          (code_.text(at - 1) == "." ||
           (tokens_[at].literal && code_.text(at).find("." + std::string(name)) != std::string_view::npos)))
        spans.push_back(with_neighbours(at));
    for (const std::string_view own : names)
      for (const std::size_t at : code_.mentions(own))
        if (code_.text(at - 1) != "." && !follows_in_statement(at, "import") && !is_hidden(at, own))
          spans.push_back(with_neighbours(at));
    return spans;
  }

  std::string_view alias_of(std::size_t at) const {
    return code_.text(code_.text(at + 1) == "as" ? at + 2 : at);
  }

  // With the names that qualify it, and the arguments of its call.
  Span with_neighbours(std::size_t at) const {
    Span span{at, (code_.text(at + 1) == "(" ? code_.closing(at + 1) : at) + 1};
    while (code_.is(span.first - 1, {".", "->", "::"})) {
      span.first = code_.text(span.first - 2) == ")" ? tokens_.opening(span.first - 2) - 1 : span.first - 2;
      if (!code_.is_name(span.first)) return {at, span.end};
    }
    return span;
  }

  // As a macro may stand beside a literal, or beside another macro.
  bool has_adjacent_text(Span span) const {
    return tokens_[span.first - 1].literal || tokens_[span.end].literal ||
           (code_.is_name(span.end) && code_.text(span.end - 1) != ")") ||
           (code_.is_name(span.first - 1) && code_.is(span.first - 2, {"=", "(", "return"}));
  }

  // The mention is followed as if the string stood there.
  bool is_changed_at(Span span, const Program& program) const {
    if (is_looked_at(span.first, code_)) return false;
    if (tokens_[span.first].literal) return true;  // a field of an f-string
    if (code_.is_cpp() && has_adjacent_text(span)) return true;
    std::vector<String> strings = strings_;
    const auto place = std::ranges::lower_bound(strings, span.first, {}, &String::first);
    const std::size_t index = place - strings.begin();
    strings.insert(place, {span.first, span.end, program.source.text});
    std::vector<bool> has_kernel(strings.size());
    has_kernel[index] = true;
    const Uses uses = uses_of(index, strings, has_kernel, code_);
    return uses.use != Use::as_written || uses.texts != std::set<Parts>{{index}};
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
    if (program->use != Use::as_written || !program->changed_by.empty() || home == importer.path ||
        language_of(home) != language || std::ranges::none_of(program->holders, [&](const auto& holder) {
          return importer.text.find(holder.first) != std::string::npos;
        }))
      continue;
    if (!file) file.emplace(importer, *language);
    if (!file->changes(*program)) continue;
    const auto changed = std::make_shared<Program>(*program);
    changed->changed_by = importer.path;
    std::ranges::fill(changed->quotings, std::nullopt);  // a brace, say, would be a field of a format
    program = changed;
  }
}

}  // namespace cldrift::frontend::embedded
