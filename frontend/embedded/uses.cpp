#include "frontend/embedded/uses.h"

#include <algorithm>

#include <llvm/ADT/StringRef.h>

namespace cldrift::frontend::embedded {
namespace {

constexpr std::size_t max_steps = 2000;

bool fills_in(std::string_view method) {
  return is_one_of(method, {"format", "format_map", "replace", "substitute", "safe_substitute", "render",
                            "arg", "translate", "erase", "split", "splitlines", "substr"});
}

bool takes_template(llvm::StringRef callee) {
  return callee.ends_with("Template") || callee.contains_insensitive("printf") ||
         callee.contains_insensitive("format") ||
         is_one_of(callee, {"sub", "subn", "regex_replace", "replace_all", "from_string"});
}

// A copy in a buffer is made to be added to, and the buffer would not grow with an edit.
bool takes_piece(std::string_view callee) {
  return fills_in(callee) ||
         is_one_of(callee, {"append", "assign", "extend", "insert", "join", "strcat", "strncat", "strcat_s",
                            "strcpy", "strncpy", "strcpy_s", "memcpy"});
}

bool only_looks(std::string_view callee) {
  return is_one_of(callee, {"print", "printf", "fprintf", "puts", "fputs", "debug", "info", "warning",
                            "error", "len", "strlen", "sizeof", "size", "length", "empty", "find"}) ||
         callee.ends_with("Error") || callee.ends_with("_error");
}

class Follower {
 public:
  Follower(const std::vector<String>& strings, const std::vector<bool>& has_kernel, const Syntax& syntax)
      : code_(syntax), variables_(syntax, strings), has_kernel_(has_kernel) {}

  Uses uses;

  void follow(Value value) {
    variables_.widen(value);
    if (!seen_.emplace(value.span, value.parts).second) {
      ++arrivals_;
      return;
    }
    const Span whole = code_.expression_around(value.span);
    if (seen_.size() > max_steps) return give_up(Use::joined);
    if (const Use use = change_to(value.span, whole); use != Use::as_written) return give_up(use);
    if (whole != value.span && is_operand(value.span))
      return follow_joined(whole, variables_.parts_of(whole, value));
    if (const Span choice = choice_around(value.span); choice != value.span)
      return follow({choice, value.parts, value.is_trimmed});
    if (const std::optional<Variables::Target> target = variables_.target_of(value.span))
      return follow_target(*target, value);
    if (code_.is(value.span.first - 1, {"return", "yield"})) return follow_result(value);
    if (code_.is(value.span.first - 1, {"in", ":"}) && follow_loop(value)) return;
    follow_enclosing(value);
  }

 private:
  std::size_t opening(std::size_t at) const { return code_.tokens().opening(at); }

  void give_up(Use use) {
    if (uses.use == Use::as_written) uses.use = use;
  }

  void arrive(const Value& value) {
    uses.texts.insert(value.parts);
    ++arrivals_;
  }

  Use change_to(Span span, Span whole) {
    const auto [first, end] = span;
    if (code_.is(end, {"%", "%=", "["}) || (code_.text(end) == "." && fills_in(code_.text(end + 1))))
      return Use::filled_in;
    for (std::size_t at = whole.first; at < whole.end; ++at)
      if (code_.text(at) == "#" && !span.contains(at) && code_.text(at + 1) != "define")
        return Use::conditional;
    if (code_.is(whole.first - 1, {"+=", "<<"})) {
      uses.is_appended = true;
      if (uses.name.empty() && code_.is_name(whole.first - 2)) uses.name = code_.text(whole.first - 2);
      return Use::joined;
    }
    const bool grows =
        code_.is(end, {"+=", "<<"}) ||
        (code_.text(end) == "." && code_.is(end + 1, {"append", "insert", "push_back", "emplace_back"}));
    return grows || code_.text(first - 1) == "%" ? Use::joined : Use::as_written;
  }

  // Beside a literal or a macro, any other operand gives more text.
  bool is_operand(Span span) const {
    if (code_.is(span.end, {".", "->"}) && code_.text(span.end + 2) == "+") return true;
    return code_.text(span.first - 1) == "+" || code_.text(span.end) == "+" ||
           (code_.is_cpp() &&
            (code_.tokens()[span.first].literal || code_.is_macro(code_.text(span.first))) &&
            (code_.is_name(span.end) || code_.tokens()[span.end].literal || code_.is_name(span.first - 1) ||
             code_.tokens()[span.first - 1].literal || code_.text(span.first - 1) == ")"));
  }

  void follow_joined(Span span, std::optional<Parts> parts) {
    if (parts) return follow({span, std::move(*parts)});
    if (const std::optional<Variables::Target> target = variables_.target_of(span);
        target && uses.name.empty())
      uses.name = code_.text(target->name);
    give_up(Use::joined);
  }

  // Of `a ? b : c`, `b if a else c` and `a or b`.
  Span choice_around(Span span) const {
    const auto chooses = [&](std::size_t at) {
      return code_.is_cpp() ? code_.is(at, {"?", ":"}) && code_.text(opening(at) - 1) != "for"
                            : code_.is(at, {"if", "else", "or"}) && code_.text(at - 1) != ";";
    };
    while (chooses(span.first - 1)) span = code_.expression_around({span.first - 1, span.end});
    while (chooses(span.end)) span = code_.expression_around({span.first, span.end + 1});
    return span;
  }

  // What nothing in this file takes may be for another file.
  void follow_each(const std::vector<Span>& spans, const Value& value) {
    const std::size_t before = arrivals_;
    for (const Span& span : spans) {
      if (is_looked_at(span.first, code_) ||
          (code_.text(span.end) == "." && only_looks(code_.text(span.end + 1))))
        continue;
      if (code_.tokens()[span.first].literal) return give_up(Use::joined);  // a field of an f-string
      follow({span, value.parts, value.is_trimmed});
    }
    if (arrivals_ == before) arrive(value);
  }

  void follow_names(std::span<const std::size_t> mentions, const Value& value) {
    std::vector<Span> spans;
    spans.reserve(mentions.size());
    for (const std::size_t at : mentions) spans.push_back({at, at + 1});
    follow_each(spans, value);
  }

  bool is_passed_whole(std::size_t array) const {
    return std::ranges::any_of(variables_.readers_of(array), [&](std::size_t at) {
      return code_.is(at - 1, {"(", ",", ")"}) && code_.is(at + 1, {")", ","}) && !is_looked_at(at, code_);
    });
  }

  void follow_target(const Variables::Target& target, const Value& value) {
    if (uses.name.empty()) uses.name = code_.text(target.name);
    uses.has_fixed_size |= target.has_fixed_size;
    if (target.is_element && is_passed_whole(target.name)) return give_up(Use::joined);
    const std::vector<std::size_t> readers = variables_.readers_of(target.name);
    if (code_.function_around(target.name) == nullptr)
      uses.holders.emplace(code_.text(target.name), !readers.empty());
    follow_names(readers, value);
  }

  void follow_result(const Value& value) {
    const Syntax::Function* function = code_.function_around(value.span.first);
    if (function == nullptr) return arrive(value);
    std::vector<Span> calls;
    for (const std::size_t at : code_.mentions(code_.text(function->name)))
      if (at != function->name)
        calls.push_back({at, (code_.text(at + 1) == "(" ? code_.closing(at + 1) : at) + 1});
    uses.holders.emplace(code_.text(function->name), !calls.empty());
    follow_each(calls, value);
  }

  // False if it is not what a `for` goes through.
  bool follow_loop(const Value& value) {
    std::vector<std::size_t> readers;
    std::size_t at = value.span.first - 2;
    for (; !code_.is(at, {"for", ";", "{", ""}); --at) {
      if (!code_.is_name(at) || (code_.is_cpp() && at != value.span.first - 2)) continue;
      const std::vector<std::size_t> own = variables_.readers_of(at);
      readers.insert(readers.end(), own.begin(), own.end());
    }
    if (code_.text(at) == "for") follow_names(readers, value);
    return code_.text(at) == "for";
  }

  void follow_enclosing(const Value& value) {
    const std::size_t open = opening(value.span.first);
    if (open > value.span.first) return;
    const Span brackets{open, code_.closing(open) + 1};
    const std::vector<Span> elements = code_.elements(open);
    const auto own =
        std::ranges::find_if(elements, [&](Span each) { return each.contains(value.span.first); });
    if (own == elements.end()) return;
    if (code_.text(open) == "(" && (code_.is_name(open - 1) || code_.is(open - 1, {">", ")"})))
      return follow_call(value, brackets, *own, own - elements.begin());
    if (code_.is_cpp() && (code_.text(open) != "{" || own->end != value.span.end)) return;
    if (!code_.is_cpp() || !is_one_program(brackets, elements, *own))
      return follow({brackets, value.parts, value.is_trimmed});
    Parts parts;
    for (const Span& element : elements) {
      if (code_.is(element.first, {"NULL", "nullptr", "0"})) continue;
      const std::optional<Parts> more = variables_.parts_of(element, value);
      if (!more) return follow_joined(brackets, std::nullopt);
      parts.insert(parts.end(), more->begin(), more->end());
    }
    follow({brackets, std::move(parts)});
  }

  // An array of strings is what clCreateProgramWithSource joins, unless it lists programs to choose from.
  bool is_one_program(Span brackets, const std::vector<Span>& elements, Span own) const {
    const std::optional<Variables::Target> target = variables_.target_of(brackets);
    const bool is_array = code_.text(brackets.first - (code_.text(brackets.first - 1) == "=" ? 2 : 1)) == "]";
    std::size_t type = target ? target->name - 1 : brackets.first - 1;
    while (code_.is(type, {"*", "const", ">"})) --type;
    if (code_.text(type) == "Sources") return true;
    if (!target || !code_.is(type, {"char", "string"}) || (!is_array && code_.text(target->name - 1) != ">"))
      return false;
    return is_passed_whole(target->name) || std::ranges::any_of(elements, [&](Span element) {
             const std::optional<Parts> parts = variables_.parts_of(element);
             return element != own && !code_.is(element.first, {"NULL", "nullptr", "0"}) &&
                    (!parts ||
                     std::ranges::none_of(*parts, [&](std::size_t part) { return has_kernel_[part]; }));
           });
  }

  void follow_call(const Value& value, Span brackets, Span argument, std::size_t position) {
    const std::size_t callee = brackets.first - 1;
    const std::string_view name = code_.text(callee);
    const bool follows_literal = std::any_of(&code_.tokens()[brackets.first], &code_.tokens()[argument.first],
                                             [](const Token& token) { return token.literal.has_value(); });
    if (takes_template(name)) return give_up(follows_literal ? Use::joined : Use::filled_in);
    if (takes_piece(name)) return give_up(Use::joined);
    if (name == "make_pair") return follow({{callee, brackets.end}, value.parts, value.is_trimmed});
    if (is_one_of(name, {"push_back", "emplace_back"}) && !is_sole_element(callee))
      return give_up(Use::joined);
    bool is_defined_here = false;
    for (const Syntax::Function& function : code_.functions()) {
      if (code_.text(function.name) != name) continue;
      if (function.name == callee) return;
      for (std::size_t index = 0; index < function.parameters.size(); ++index) {
        const std::string_view parameter = code_.text(function.parameters[index]);
        if (code_.text(argument.first + 1) == "=" ? parameter != code_.text(argument.first)
                                                  : index != position)
          continue;
        follow_names(code_.mentions(parameter, function.body), value);
        is_defined_here = true;
      }
    }
    if (!is_defined_here) arrive(value);
  }

  // Of a vector that is empty when it is declared, and gets nothing else.
  bool is_sole_element(std::size_t push) const {
    const Syntax::Function* function = code_.function_around(push);
    std::size_t declarations = 0;
    for (const std::size_t at : code_.mentions(code_.text(push - 2))) {
      if (code_.function_around(at) != function || at + 2 == push) continue;
      if (code_.text(at + 1) == "." && code_.is(at + 2, {"push_back", "emplace_back", "insert"}))
        return false;
      declarations += code_.text(at + 1) == ";" ? 1 : 0;
    }
    return declarations != 0;
  }

  const Syntax& code_;
  Variables variables_;
  const std::vector<bool>& has_kernel_;
  std::set<std::pair<Span, Parts>> seen_;
  std::size_t arrivals_ = 0;
};

}  // namespace

bool is_looked_at(std::size_t mention, const Syntax& code) {
  std::size_t open = code.tokens().opening(mention);
  while (code.text(open) == "(" && !code.is_name(open - 1)) open = code.tokens().opening(open);
  if (code.text(open) == "(") return only_looks(code.text(open - 1));
  for (std::size_t at = mention; !code.is(at, {"", ";", "{", "}"}); --at)
    if (code.is(at, {"cout", "cerr", "clog"})) return true;
  return false;
}

Uses uses_of(std::size_t index, const std::vector<String>& strings, const std::vector<bool>& has_kernel,
             const Syntax& syntax) {
  const String& string = strings[index];
  Follower follower(strings, has_kernel, syntax);
  Uses& uses = follower.uses;
  uses.use = string.use;
  if (string.use != Use::stringified) follower.follow({{string.first, string.end}, {index}});
  if (uses.use != Use::as_written || uses.texts.empty()) uses.texts = {{index}};
  return std::move(uses);
}

}  // namespace cldrift::frontend::embedded
