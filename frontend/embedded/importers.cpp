#include "frontend/embedded/importers.h"

#include <algorithm>
#include <filesystem>

#include "frontend/embedded/calls.h"
#include "frontend/embedded/uses.h"
#include "frontend/sources.h"

namespace cldrift::frontend::embedded {
namespace {

struct Effect {
  bool changes = false;      // it makes another text of this one
  bool assigns = false;      // it gives the variable another text
  std::set<Outlet> outlets;  // by which it passes the text on
};

class Importer {
 public:
  Importer(const ir::SourceFile& file, Language language)
      : file_(file),
        tokens_(tokens_of(file.text, language)),
        code_(tokens_, file.text, language),
        strings_(strings_in(tokens_, language)) {}

  Effect effect_on(const Outlet& outlet, const std::filesystem::path& home, const std::string& text) const {
    Effect effect;
    const bool is_sought = outlet.argument || !outlet.base.empty();
    if (is_sought && !may_define(outlet, effect.outlets)) return effect;
    const std::vector<Span> spans = outlet.argument  ? parameters(outlet)
                                    : is_sought      ? members(outlet, effect.outlets)
                                    : code_.is_cpp() ? linked(outlet, home, effect.outlets)
                                                     : imported(outlet, home, effect.outlets);
    for (const Span& span : spans) {
      effect.assigns |= !outlet.argument && outlet.certainty == Certainty::known &&
                        code_.is(span.end, {"=", "+=", "%="}) &&
                        (code_.is_cpp() || span.end > span.first + 1);
      effect.changes |= is_changed_at(span, outlet.certainty, text, effect.outlets);
    }
    return effect;
  }

 private:
  // The module that an import names may have imported the function or class in its turn.
  bool may_define(Outlet outlet, std::set<Outlet>& outlets) const {
    const std::filesystem::path path = file_.path;
    if (outlet.module.empty()) return true;
    if (outlet.module !=
        (path.stem() == "__init__" ? std::filesystem::absolute(path).parent_path().filename() : path.stem()))
      return false;
    std::string& name = outlet.argument ? outlet.name : outlet.base;
    const Outlet further = as_imported(name, code_);
    if (further.module.empty() && !code_.mentions(name).empty()) return true;
    name = further.name;
    outlet.module = further.module;
    outlets.insert(outlet);
    return true;
  }

  std::vector<Span> parameters(const Outlet& call) const {
    std::vector<Span> spans;
    for (const Syntax::Function* function : code_.callees(call.name)) {
      const std::optional<std::size_t> parameter =
          call.argument ? code_.parameter_for(*function, call.argument->position, call.argument->keyword)
                        : std::nullopt;
      if (!parameter || (!is_header() && code_.follows_in_statement(function->name, "static"))) continue;
      for (const std::size_t at : code_.mentions(code_.text(*parameter), function->body))
        spans.push_back({at, at + 1});
    }
    return spans;
  }

  std::vector<Span> members(const Outlet& member, std::set<Outlet>& outlets) const {
    std::vector<Span> spans;
    for (const std::size_t name : code_.mentions(member.base)) {
      if (code_.text(name - 1) != "class") continue;
      for (const Span& base : code_.text(name + 1) == "(" ? code_.elements(name + 1) : std::vector<Span>()) {
        const Outlet further = as_imported(code_.text(base.end - 1), code_);
        outlets.insert({.name = member.name,
                        .module = further.module,
                        .base = further.name,
                        .certainty = member.certainty});
      }
      for (const std::size_t at : code_.mentions(member.name))
        if ((code_.text(at - 1) == "." || tokens_[at].literal) && code_.text(at + 1) != "=")
          spans.push_back(with_neighbours(at));
    }
    return spans;
  }

  bool is_header() const { return std::filesystem::path(file_.path).extension().string().starts_with(".h"); }

  bool declares(std::size_t at) const {
    if (!code_.is_cpp()) return code_.text(at + 1) == "=" && code_.is(at - 1, {"", ";"});
    const bool follows_type = code_.is_name(at - 1) || code_.is(at - 1, {"*", ">"});
    return follows_type && !code_.follows_in_statement(at, "=") && code_.is(at + 1, {"=", ";", "[", "{"}) &&
           !code_.follows_in_statement(at, "extern");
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
  std::vector<Span> linked(const Outlet& outlet, const std::filesystem::path& home,
                           std::set<Outlet>& outlets) const {
    const std::string& name = outlet.name;
    const auto is_extern = [&](std::size_t at) { return code_.follows_in_statement(at, "extern"); };
    const bool includes = file_.text.find(home.stem().string() + ".") != std::string::npos;
    if (includes && outlet.is_read_at_home && is_header()) outlets.insert(outlet);
    if (outlet.is_read_at_home && !includes && std::ranges::none_of(code_.mentions(name), is_extern))
      return {};
    std::vector<Span> spans;
    for (const std::size_t at : code_.mentions(name))
      if ((includes || !code_.is(at - 1, {".", "->"})) && !is_extern(at) && !is_hidden(at, name))
        spans.push_back(with_neighbours(at));
    return spans;
  }

  // A package may pass on the names of its modules. A module beside the importer hides others of its name.
  std::vector<Span> imported(const Outlet& outlet, const std::filesystem::path& home,
                             std::set<Outlet>& outlets) const {
    const std::string_view name = outlet.name;
    const std::filesystem::path beside = std::filesystem::path(file_.path).parent_path() / home.filename();
    if (std::error_code ignored; std::filesystem::exists(beside, ignored) &&
                                 !std::filesystem::equivalent(beside, home, ignored) &&
                                 code_.mentions(home.parent_path().filename().string()).empty())
      return {};
    bool is_imported = false;
    std::set<std::string_view> names;
    std::vector<Span> spans;
    for (const std::string module : {home.stem(), home.parent_path().filename()})
      for (const std::size_t at : code_.mentions(module)) {
        is_imported |= code_.follows_in_statement(at, "import") || code_.follows_in_statement(at, "from");
        if (code_.text(at - 2) == "getattr") spans.push_back(with_neighbours(at - 2));
        if (code_.text(at + 1) != "import") continue;
        for (std::size_t each = at + 2; !code_.is(each, {"", ";"}); ++each)
          if (code_.is(each, {name, "*"})) names.insert(code_.text(each) == "*" ? name : alias_of(each));
      }
    for (const std::string_view own : names)
      outlets.insert({.name = std::string(own), .is_read_at_home = true, .certainty = outlet.certainty});
    for (const std::size_t at : code_.mentions(name))
      if (is_imported &&
          (code_.text(at - 1) == "." ||
           (tokens_[at].literal && code_.text(at).find("." + std::string(name)) != std::string_view::npos)))
        spans.push_back(with_neighbours(at));
    for (const std::string_view own : names)
      for (const std::size_t at : code_.mentions(own))
        if (code_.text(at - 1) != "." && !code_.follows_in_statement(at, "import") && !is_hidden(at, own))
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
  bool is_changed_at(Span span, Certainty certainty, const std::string& text,
                     std::set<Outlet>& outlets) const {
    if (is_looked_at(span.first, code_)) return false;
    if (tokens_[span.first].literal) return true;  // a field of an f-string
    if (code_.is_cpp() && has_adjacent_text(span)) return true;
    std::vector<String> strings = strings_;
    const auto place = std::ranges::lower_bound(strings, span.first, {}, &String::first);
    const std::size_t index = place - strings.begin();
    strings.insert(place, {span.first, span.end, text});
    std::vector<bool> has_kernel(strings.size());
    has_kernel[index] = true;
    const Uses uses = uses_of(index, strings, has_kernel, code_, certainty);
    outlets.insert(uses.outlets.begin(), uses.outlets.end());
    return uses.use != Use::as_written || uses.lost_at || uses.texts != std::set<Parts>{{index}};
  }

  const ir::SourceFile& file_;
  Tokens tokens_;
  Syntax code_;
  std::vector<String> strings_;
};

// A way by which a part of a program leaves a file.
struct Trail {
  std::size_t program = 0;
  std::size_t part = 0;
  std::string file;
  Outlet outlet;

  auto operator<=>(const Trail&) const = default;

  bool may_lead_into(const ir::SourceFile& other) const {
    const std::filesystem::path home = file;
    return file != other.path && language_of(file) == language_of(other.path) &&
           (other.text.find(outlet.base.empty() ? outlet.name : outlet.base) != std::string::npos ||
            (!outlet.module.empty() && other.path.find(outlet.module) != std::string::npos) ||
            (!outlet.argument && other.text.find(home.stem().string()) != std::string::npos));
  }
};

// No edit is safe in a text that is changed: a brace, say, would be a field of a format.
void mark(std::shared_ptr<const Program>& program, const Trail& trail, const Effect& effect,
          const std::string& importer) {
  if (!effect.changes && !effect.assigns) return;
  const auto marked = std::make_shared<Program>(*program);
  const Program::Part& part = marked->parts[trail.part];
  if (part.is_own ? effect.changes : effect.assigns) marked->changed_by = importer;
  for (std::size_t literal = 0; literal < marked->quotings.size(); ++literal)
    if (!marked->changed_by.empty() || (part.first_literal <= literal && literal < part.end_literal))
      marked->quotings[literal].reset();
  program = marked;
}

}  // namespace

void follow_into(const std::vector<std::string>& hosts, Programs& programs) {
  std::set<Trail> seen;
  for (std::size_t index = 0; index < programs.size(); ++index)
    for (std::size_t part = 0; part < programs[index]->parts.size(); ++part)
      for (const Outlet& outlet : programs[index]->parts[part].outlets)
        if (programs[index]->use == Use::as_written)
          seen.insert({index, part, programs[index]->host->file.path, outlet});
  for (std::vector<Trail> next(seen.begin(), seen.end()); !next.empty();) {
    const std::vector<Trail> trails = std::exchange(next, {});
    for (const std::string& path : hosts) {
      const ir::SourceFile host{path, read_saved(path)};
      std::optional<Importer> importer;
      for (const Trail& trail : trails) {
        std::shared_ptr<const Program>& program = programs[trail.program];
        if (!program->changed_by.empty() || !trail.may_lead_into(host)) continue;
        if (!importer) importer.emplace(host, *language_of(path));
        const Effect effect = importer->effect_on(trail.outlet, trail.file, program->source.text);
        mark(program, trail, effect, path);
        for (const Outlet& outlet : effect.outlets)
          if (const Trail more{trail.program, trail.part, path, outlet}; seen.insert(more).second)
            next.push_back(more);
      }
    }
  }
}

}  // namespace cldrift::frontend::embedded
