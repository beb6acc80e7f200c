#include "frontend/embedded/variables.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>

#include "frontend/embedded/known_calls.h"

namespace cldrift::frontend::embedded {
namespace {

constexpr unsigned max_depth = 8;

// More than a character goes. An index beyond the number of strings can only be of a character.
bool is_cut(const Syntax& code, Span span, std::size_t strings) {
  bool has_colon = false;
  bool has_limit = false;
  for (std::size_t at = span.end + 1; at < code.closing(span.end); ++at) {
    has_colon |= code.text(at) == ":";
    has_limit |= !code.is(at, {":", "-", "0", "1"});
  }
  std::size_t index = 0;
  return (has_colon && has_limit) || ((code.text(span.first - 1) == "&" || code.text(span.first) == "&") &&
                                      llvm::to_integer(code.text(span.end + 1), index) && index >= strings);
}

// As in `string source(...)`, and in a constructor's `: source(...)`.
bool is_initialised(const Syntax& code, std::size_t name) {
  return code.is_name(name - 1) || code.text(name - 1) == "*" ||
         (code.is(name - 1, {":", ","}) &&
          std::ranges::any_of(code.mentions(code.text(name)),
                              [&](std::size_t at) { return code.text(at + 1) != "("; }));
}

// Of Python's `name: type = ...`, by its sign.
std::optional<std::size_t> annotated_name(const Syntax& code, std::size_t sign) {
  const std::size_t colon = code.expression_around({sign, sign}).first - 1;
  const bool starts =
      code.is(colon - 2, {"", ";"}) || (code.text(colon - 2) == "." && code.is(colon - 4, {"", ";"}));
  const bool is_annotated = code.text(colon) == ":" && starts && code.is_name(colon - 1) &&
                            !code.is(colon - 1, {"try", "except", "finally"});
  return is_annotated ? std::optional(colon - 1) : std::nullopt;
}

}  // namespace

bool Variables::widen_once(Value& value) const {
  const Syntax& code = syntax_;
  auto& [first, end] = value.span;
  if (code.is(end, {".", "->"}) && code.text(end + 2) == "(" &&
      code.is(end + 1, {"c_str", "data", "at", "front", "back", "copy", "encode", "decode", "get", "items",
                        "values", "strip", "lstrip", "rstrip"})) {
    value.is_trimmed |= code.text(end + 1).ends_with("strip");
    end = code.closing(end + 2) + 1;
  } else if (code.text(end) == "[" && !is_cut(code, value.span, strings_.size())) {
    value.is_trimmed = true;  // it may be a slice
    end = code.closing(end) + 1;
  } else if (code.is(first - 1, {".", "->", "::"})) {
    first -= code.is_name(first - 2) ? 2 : 1;
  } else if (code.is_cpp() && code.text(first - 1) == "&") {
    --first;
  } else if (code.is_cpp() && code.text(first - 1) == ")" && code.is(first - 2, {"*", "string"}) &&
             code.tokens().opening(first - 1) < first) {
    first = code.tokens().opening(first - 1);
  } else if (code.text(first - 1) == "(" && code.text(end) == ")") {
    const bool is_call =
        (code.is_name(first - 2) && code.text(first - 3) != "define") || code.text(first - 2) == ">";
    if (is_call && !keeps_text(code.text(first - 2)) && code.text(first - 2) != "cleandoc") return false;
    value.is_trimmed |= code.text(first - 2) == "cleandoc";
    first -= is_call ? 2 : 1;
    ++end;
  } else {
    return false;
  }
  return true;
}

void Variables::widen(Value& value) const {
  while (widen_once(value)) {
  }
}

std::optional<Variables::Target> Variables::target_of(Span span) const {
  const Syntax& code = syntax_;
  std::size_t at = span.first - 1;
  if (code.text(at - 1) == "define") return Target{at};
  const bool is_braced = code.is_cpp() && code.text(span.first) == "{" && code.is_name(at - 1);
  const bool is_declared =
      code.is_cpp() && code.text(at) == "(" && code.text(span.end) == ")" && is_initialised(code, at - 1);
  const bool is_keyword = !code.is_cpp() && code.text(code.tokens().opening(at)) == "(";
  if (is_declared || (code.text(at) == "=" && !is_keyword))
    --at;
  else if (!is_braced && !(code.is_cpp() && code.text(span.first) == "{" && code.is(at - 1, {">", "*", "["})))
    return std::nullopt;
  Target target{at};
  if (code.text(at) == "]") {
    std::size_t open = code.tokens().opening(at);
    while (code.text(open - 1) == "]" && code.tokens().opening(open - 1) < open)
      open = code.tokens().opening(open - 1);
    const bool is_of_pointers = code.text(open - 2) == "*" || code.text(open - 3) == "*";
    target = {open - 1};
    target.is_element = code.is_cpp() && !is_of_pointers && !code.is_name(open - 2);
  }
  if (!code.is_cpp()) target.name = annotated_name(code, at + 1).value_or(target.name);
  return code.is_name(target.name) ? std::optional(target) : std::nullopt;
}

bool Variables::is_set(std::size_t at) const {
  const Syntax& code = syntax_;
  if (code.text(at - 1) == "define") return true;
  if (code.is_cpp()) return code.text(code.text(at + 1) == "[" ? code.closing(at + 1) + 1 : at + 1) == "=";
  return code.text(code.text(at + 1) == ":" ? at + 3 : at + 1) == "=" &&
         code.text(code.tokens().opening(at)) != "(";
}

bool Variables::holds_no_text(std::size_t name) const {
  const Syntax& code = syntax_;
  const Syntax::Function* owner = owner_of(name);
  bool is_declared = false;
  for (const std::size_t at :
       code.mentions(code.text(name), owner != nullptr ? owner->body : Span{0, SIZE_MAX})) {
    const std::string_view type = code.text(at - 1);
    if (is_one_of(type, {"bool", "short", "int", "unsigned", "long", "size_t", "float", "double"}) ||
        (type.starts_with("cl_") && !type.ends_with("char")))
      is_declared = true;
    else if ((code.is_name(at - 1) && !code.is(at - 1, {"return", "else"})) || code.is(at - 1, {"*", ">"}) ||
             (type == "&" && !code.is(at - 2, {"(", ","})))
      return false;
  }
  return is_declared && code.is_cpp() && !code.is(name - 1, {".", "->"});
}

const Syntax::Function* Variables::owner_of(std::size_t name) const {
  const Syntax& code = syntax_;
  const Syntax::Function* function = code.function_around(name);
  if (function == nullptr || code.is(name - 1, {".", "->", "define"})) return nullptr;
  const auto declares = [&](std::size_t at) { return code.is_name(at - 1) || code.is(at - 1, {"*", ">"}); };
  const auto shares = [&](std::size_t at) { return code.is(at - 1, {"global", "nonlocal"}); };
  const std::span<const std::size_t> all = code.mentions(code.text(name), function->body);
  const bool is_own = code.is_cpp() ? std::ranges::any_of(all, declares)
                                    : std::ranges::none_of(all, shares) && code.text(name + 1) != "[";
  return is_own ? function : nullptr;
}

// Code that stands earlier can read the value only from within a function.
std::vector<std::size_t> Variables::readers_of(std::size_t name) const {
  const Syntax& code = syntax_;
  const Syntax::Function* owner = owner_of(name);
  const std::span<const std::size_t> all =
      code.mentions(code.text(name), owner != nullptr ? owner->body : Span{0, SIZE_MAX});
  const auto is_shadowed = [&](std::size_t at) {
    const Syntax::Function* function = code.function_around(at);
    if (function == nullptr || function == code.function_around(name) || code.is(at - 1, {".", "->"}))
      return false;
    const auto is_same = [&](std::size_t parameter) { return code.text(parameter) == code.text(name); };
    return std::ranges::any_of(function->parameters, is_same) ||
           std::ranges::any_of(code.mentions(code.text(name), function->body),
                               [&](std::size_t each) { return is_set(each) && owner_of(each) == function; });
  };
  std::size_t last = code.tokens().code.size();
  for (const std::size_t at : all)
    if (at > name && at < last && code.text(at + 1) == "=" && code.always_follows(name, at))
      for (last = at; !code.is(last, {";", ""});) ++last;
  std::size_t own_end = name;
  while (!code.is(own_end, {";", ""})) ++own_end;
  std::vector<std::size_t> readers;
  for (const std::size_t at : all) {
    const bool is_later = at > own_end && at < last;
    const bool is_elsewhere = code.function_around(at) != code.function_around(name);
    if ((!is_later && !is_elsewhere) || code.text(at + 1) == "=" || is_set(at) || is_shadowed(at)) continue;
    if (owner != nullptr ? is_later && !code.is(at - 1, {".", "->"}) : is_later || is_elsewhere)
      readers.push_back(at);
  }
  return readers;
}

bool Variables::may_change(std::size_t mention, bool is_declared_const) const {
  const Syntax& code = syntax_;
  if (code.is(mention + 1, {"+=", "%=", "*="})) return true;
  if (code.is_cpp())
    return code.text(mention - 1) == "&" ||
           !(is_declared_const || code.text(mention - 1) == "+" || code.text(mention + 1) == "+");
  // It may be one of several targets.
  std::size_t at = mention + 1;
  while (code.text(at) == "," && code.is_name(at + 1)) at += 2;
  const bool is_bare = code.tokens().opening(mention) > mention;
  return code.is(mention - 1, {"for", "as", "import"}) ||
         (is_bare && at > mention + 1 && code.is(at, {"=", "in"}));
}

// Of a name that is set once where this mention sees it, and never changed.
std::optional<Parts> Variables::constant(std::size_t mention, unsigned depth) const {
  const Syntax& code = syntax_;
  std::vector<std::size_t> settings;
  for (const std::size_t at : code.mentions(code.text(mention))) {
    if (!is_set(at) || settings.size() > 1) continue;
    const Syntax::Function* owner = owner_of(at);
    if ((owner == nullptr || owner->body.contains(mention)) &&
        std::ranges::count(readers_of(at), mention) != 0)
      settings.push_back(at);
  }
  if (settings.size() != 1) return std::nullopt;
  const std::size_t name = settings[0];
  // A member can be set from outside, and so can a parameter.
  const Syntax::Function* function = code.function_around(mention);
  const auto is_same = [&](std::size_t parameter) { return code.text(parameter) == code.text(name); };
  if (code.is(name - 1, {".", "->"}) || code.text(code.tokens().opening(name)) == "(" ||
      (function != nullptr && std::ranges::any_of(function->parameters, is_same)))
    return std::nullopt;
  const bool is_macro = code.text(name - 1) == "define";
  std::size_t first = name + 1;
  bool is_const = is_macro;
  if (!is_macro) {
    while (code.text(first++) != "=") {
    }
    for (std::size_t at = name - 1; code.is_name(at) || code.is(at, {"*", "::"}); --at)
      is_const |= code.is(at, {"const", "constexpr"});
    // Without a declaration here, it has had another value.
    if (code.is_cpp() && !code.is_name(name - 1) && code.text(name - 1) != "*") return std::nullopt;
  }
  if (std::ranges::any_of(readers_of(name), [&](std::size_t at) { return may_change(at, is_const); }))
    return std::nullopt;
  const Span span = code.expression_around({first, first});
  return code.text(span.end) == ";" || code.text(span.end).empty() ? parts_of(span, {}, depth + 1)
                                                                   : std::nullopt;
}

std::optional<Value> Variables::operand(std::size_t first, const Value& known, unsigned depth) const {
  const Syntax& code = syntax_;
  if (!known.parts.empty() && first == known.span.first) return known;
  if (const auto string = std::ranges::lower_bound(strings_, first, {}, &String::first);
      string != strings_.end() && string->first == first) {
    if (string->use != Use::as_written) return std::nullopt;
    return Value{{first, string->end}, {static_cast<std::size_t>(string - strings_.begin())}};
  }
  std::size_t at = first;
  while (code.is(at, {"std", "textwrap", "self", "cls"}) && code.is(at + 1, {".", "::"})) at += 2;
  if (keeps_text(code.text(at)) && code.text(at + 1) == "(") ++at;
  const bool is_group = code.text(at) == "(";
  if (!is_group && !code.is_name(at)) return std::nullopt;
  std::size_t end = (is_group ? code.closing(at) : at) + 1;
  std::optional<Parts> parts = is_group ? parts_of({at + 1, end - 1}, known, depth + 1) : constant(at, depth);
  if (code.text(end) == "." && code.is(end + 1, {"c_str", "data"})) end += 4;
  return parts ? std::optional(Value{{first, end}, std::move(*parts)}) : std::nullopt;
}

std::optional<Parts> Variables::parts_of(Span span, const Value& known, unsigned depth) const {
  constexpr std::size_t max_parts = 1000;
  Parts parts;
  for (std::size_t at = span.first; at < span.end;) {
    const std::optional<Value> next = depth < max_depth ? operand(at, known, depth) : std::nullopt;
    if (!next || parts.size() > max_parts || (next->is_trimmed && next->span != span)) return std::nullopt;
    parts.insert(parts.end(), next->parts.begin(), next->parts.end());
    at = next->span.end + (syntax_.text(next->span.end) == "+" ? 1 : 0);
  }
  return parts.empty() ? std::nullopt : std::optional(std::move(parts));
}

}  // namespace cldrift::frontend::embedded
