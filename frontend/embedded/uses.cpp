#include "frontend/embedded/uses.h"

#include <algorithm>
#include <array>

#include "frontend/embedded/calls.h"
#include "frontend/embedded/capacity.h"
#include "frontend/embedded/known_calls.h"

namespace cldrift::frontend::embedded {
namespace {

constexpr std::size_t max_steps = 2000;

class Follower {
 public:
  Follower(const std::vector<String>& strings, const std::vector<bool>& has_kernel, const Syntax& syntax)
      : code_(syntax), strings_(strings), variables_(syntax, strings), has_kernel_(has_kernel) {}

  Uses uses;

  void follow(Value value) {
    variables_.widen(value);
    if (value.is_changed()) value.span = code_.expression_around(value.span);
    auto& seen = seen_.at(static_cast<std::size_t>(value.certainty));
    if (!seen.emplace(value.span, value.parts).second) {
      ++arrivals_;
      return;
    }
    if (seen.size() > max_steps) return value.is_known() ? give_up(value, Use::joined) : lose(value);
    if (value.is_changed())
      follow_appended(value);
    else if (follow_change(value))
      return;
    if (const Span choice = choice_around(value.span); choice != value.span) return follow(value.at(choice));
    const std::optional<Variables::Target> target = variables_.target_of(value.span);
    if (has_several_bindings(value.span, target)) return follow_bindings(value);
    if (target && !is_constructed(target->name, code_)) return follow_target(*target, value);
    if (code_.is(value.span.first - 1, {"return", "yield"})) return follow_result(value);
    if (code_.is(value.span.first - 1, {"in", ":"}) && follow_loop(value)) return;
    follow_enclosing(value);
  }

 private:
  std::size_t opening(std::size_t at) const { return code_.tokens().opening(at); }

  // False if the expression around the value does nothing to it.
  bool follow_change(const Value& value) {
    const std::size_t end = value.span.end;
    const Span whole = code_.expression_around(value.span);
    const Use use = change_to(value, whole);
    if (use != Use::as_written)
      give_up(value, use);
    else if (!value.is_known() && code_.is(end, {".", "->"}))
      follow_member(value);
    else if (whole != value.span && is_operand(value.span))
      follow_joined(value, whole, variables_.parts_of(whole, value));
    else
      return false;
    return true;
  }

  // A method without arguments may give the text, as `read` and `str` do. What has other members is no text.
  void follow_member(const Value& value) {
    const auto [first, end] = value.span;
    if (code_.text(end + 2) == "(" && code_.text(end + 3) == ")") return follow(value.at({first, end + 4}));
    arrive(value);
  }

  // Into `all` in `all += text` and `all << head << text`, whichever of the two the value was.
  void follow_appended(const Value& value) {
    std::size_t sign = value.span.first - 1;
    if (code_.is(sign, {"", ";", "{", "}", ")", ":"}) && code_.is_name(sign + 1) &&
        code_.text(sign + 2) != "(")
      return follow_written(sign + 1, value);
    if (!code_.is(sign, {"+=", "<<"}) || is_looked_at(sign, code_)) return;
    for (std::size_t at = sign; code_.text(sign) == "<<" && !code_.is(at, {"", ";", "{", "}"}); --at)
      if (code_.text(at) == "<<") sign = at;
    follow_written(sign - 1, value);
  }

  void follow_written(std::size_t name, const Value& value) {
    while (code_.text(name) == "]") name = opening(name) - 1;
    if (!code_.is_name(name)) return lose(value);
    follow_target({name}, value);
  }

  // A guess goes into `all` too in `all.append(text)`, and in C's `strcat(all, text)`.
  void follow_piece(const Value& result, std::size_t open, Use use) {
    const bool is_method = code_.is(result.span.first - 1, {".", "->"});
    const std::size_t name = is_method ? result.span.first - 2 : code_.elements(open)[0].end - 1;
    if (!result.is_known() && (is_method || code_.is_cpp()) && !code_.tokens()[name].literal)
      follow_written(name, changed(result));
    give_up(result, use);
  }

  void give_up(const Value& value, Use use) {
    if (!value.is_known()) return follow(changed(value));
    if (uses.use == Use::as_written) uses.use = use;
  }

  void lose(const Value& value) {
    if (!uses.lost_at) uses.lost_at = value.span.first;
    arrive(value);
  }

  void arrive(const Value& value) {
    uses.texts.insert(value.parts);
    ++arrivals_;
  }

  static Value guessed(const Value& value) { return value.at_most(Certainty::guessed); }
  static Value changed(const Value& value) { return value.at_most(Certainty::changed); }

  void add_outlet(Outlet outlet, const Value& value) {
    outlet.certainty = value.certainty;
    uses.outlets.insert(std::move(outlet));
  }

  // Methods of the base classes may read a member too.
  void add_outlets(std::size_t name, bool is_read_at_home, const Value& value) {
    add_outlet({std::string(code_.text(name)), is_read_at_home}, value);
    for (const std::string_view base : code_.bases_around(name)) {
      const Outlet imported = as_imported(base, code_);
      add_outlet({.name = std::string(code_.text(name)), .module = imported.module, .base = imported.name},
                 value);
    }
  }

  // As in `a = b = text`, and in Python's `a, b = text, 1` and `return 1, text`.
  bool has_several_bindings(Span span, const std::optional<Variables::Target>& target) const {
    if (target && code_.text(target->name - 1) == "=") return true;
    if (code_.is_cpp() || opening(span.first) < span.first || code_.follows_in_statement(span.first, "for") ||
        code_.follows_in_statement(span.first, "global"))
      return false;
    return code_.text(span.first - 1) == "," || (code_.text(span.first - 1) == "=" && !target) ||
           (target && code_.text(target->name - 1) == ",");
  }

  // Any of the names may get the text.
  void follow_bindings(const Value& value) {
    arrive(value);
    if (code_.follows_in_statement(value.span.first, "return")) {
      if (const Syntax::Function* function = code_.function_around(value.span.first))
        add_outlets(function->name, true, value);
      return follow_result(guessed(value));
    }
    bool is_bound = false;
    for (std::size_t at = value.span.first; !code_.is(--at, {"", ";", "{", "}"});) {
      is_bound |= code_.text(at) == "=";
      if (!is_bound || !code_.is_name(at) || !code_.is(at + 1, {"=", ",", ")", "]", "[", ":"})) continue;
      if (variables_.owner_of(at) == nullptr) add_outlets(at, true, value);
      follow_names(variables_.readers_of(at), guessed(value));
    }
  }

  Use change_to(const Value& value, Span whole) {
    const Span span = value.span;
    const auto [first, end] = span;
    if (code_.is(end, {"%", "%=", "["}) || (code_.text(end) == "." && fills_in(code_.text(end + 1))))
      return Use::filled_in;
    for (std::size_t at = whole.first; at < whole.end; ++at)
      if (code_.text(at) == "#" && !span.contains(at) && code_.text(at + 1) != "define")
        return Use::conditional;
    if (code_.is(whole.first - 1, {"+=", "<<"})) {
      if (!value.is_known()) return Use::joined;
      uses.is_appended = true;
      if (uses.name.empty() && code_.is_name(whole.first - 2)) uses.name = code_.text(whole.first - 2);
      return Use::joined;
    }
    const bool grows = code_.is(end, {"+=", "<<"}) ||
                       (code_.text(end) == "." &&
                        code_.is(end + 1, {"append", "prepend", "insert", "push_back", "emplace_back"}));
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

  void follow_joined(const Value& value, Span span, std::optional<Parts> parts) {
    if (!value.is_known()) return give_up(value, Use::joined);
    if (parts) return follow({span, std::move(*parts)});
    if (const std::optional<Variables::Target> target = variables_.target_of(span);
        target && uses.name.empty())
      uses.name = code_.text(target->name);
    give_up(value, Use::joined);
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
      if (code_.tokens()[span.first].literal) return give_up(value.at(span), Use::joined);  // in an f-string
      follow(value.at(span));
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
    if (!value.is_known() && !target.is_element && variables_.holds_no_text(target.name))
      return arrive(value);
    if (uses.name.empty() && value.is_known()) uses.name = code_.text(target.name);
    uses.has_fixed_size |= value.is_known() && may_have_fixed_size(target.name, code_);
    if (!value.is_changed() && target.is_element && is_passed_whole(target.name))
      return give_up(value, Use::joined);
    const std::vector<std::size_t> readers = variables_.readers_of(target.name);
    if (variables_.owner_of(target.name) == nullptr)
      add_outlets(target.name, !readers.empty() || code_.function_around(target.name) != nullptr, value);
    follow_names(readers, value);
  }

  void follow_result(const Value& value) {
    const Syntax::Function* function = code_.function_around(value.span.first);
    if (function == nullptr) return arrive(value);
    std::vector<Span> calls;
    for (const std::size_t at : code_.mentions(code_.text(function->name)))
      if (at != function->name)
        calls.push_back({at, (code_.text(at + 1) == "(" ? code_.closing(at + 1) : at) + 1});
    add_outlets(function->name, !calls.empty(), value);
    follow_each(calls, value);
  }

  // False if it is not what a `for` goes through.
  bool follow_loop(const Value& value) {
    std::vector<std::size_t> readers;
    std::size_t at = value.span.first - 2;
    for (; !code_.is(at, {"for", ";", "{", ""}); --at) {
      if (!code_.is_name(at) || (code_.is_cpp() && at != value.span.first - 2)) continue;
      std::ranges::copy(variables_.readers_of(at), std::back_inserter(readers));
      // A comprehension reads its variable before it names it.
      if (const std::size_t open = opening(at); !code_.is_cpp() && open < at)
        std::ranges::copy_if(code_.mentions(code_.text(at), {open, code_.closing(open)}),
                             std::back_inserter(readers), [&](std::size_t each) { return each != at; });
    }
    if (code_.text(at) == "for") follow_names(readers, value);
    return code_.text(at) == "for";
  }

  void follow_enclosing(const Value& value) {
    const std::size_t open = opening(value.span.first);
    const bool is_walrus = code_.text(value.span.first - 1) == "=" && code_.text(value.span.first - 2) == ":";
    if (!code_.is_cpp() && (is_walrus || code_.follows_in_statement(value.span.first, "lambda")) &&
        code_.is(value.span.first - 1, {":", "="}))
      return lose(value);
    if (open > value.span.first) return;
    const Span brackets{open, code_.closing(open) + 1};
    const std::vector<Span> elements = code_.elements(open);
    const auto own =
        std::ranges::find_if(elements, [&](Span each) { return each.contains(value.span.first); });
    if (own == elements.end()) return;
    if (code_.text(open) == "(" && (code_.is_name(open - 1) || code_.is(open - 1, {">", ")"})))
      return follow_call(value, brackets, *own, own - elements.begin());
    if (code_.is_cpp() && (code_.text(open) != "{" || own->end != value.span.end)) return;
    if (!code_.is_cpp() || !is_one_program(brackets, elements, *own)) return follow(value.at(brackets));
    if (!value.is_known()) return follow(changed(value.at(brackets)));
    Parts parts;
    for (const Span& element : elements) {
      if (code_.is(element.first, {"NULL", "nullptr", "0"})) continue;
      const std::optional<Parts> more = variables_.parts_of(element, value);
      if (!more) return follow_joined(value, brackets, std::nullopt);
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
    if (std::ranges::count(code_.functions(), callee, &Syntax::Function::name) != 0)
      return follow_default(value, callee, position);
    const Call call = call_at(brackets.first, position, code_);
    const Value result = value.at({call.first, brackets.end});
    const bool follows_literal = std::any_of(&code_.tokens()[brackets.first], &code_.tokens()[argument.first],
                                             [](const Token& token) { return token.literal.has_value(); });
    if (takes_template(call.name))
      return follow_piece(result, brackets.first, follows_literal ? Use::joined : Use::filled_in);
    if (takes_piece(call.name) ||
        (is_one_of(call.name, {"push_back", "emplace_back"}) && !is_sole_element(callee)))
      return follow_piece(result, brackets.first, Use::joined);
    if (call.name == "make_pair") return follow(result);
    const bool is_unknown = !is_of_opencl(call.name) && !is_of_api(call.name) && !only_looks(call.name);
    if (!is_of_opencl(call.name) && !only_looks(call.name))
      for (const Outlet& outlet : call.outlets) add_outlet(outlet, value);
    if (call.is_answered_here) return follow_names(call.readers, value);
    if ((value.is_changed() && is_unknown) ||
        (value.certainty >= Certainty::remade && is_of_opencl(call.name)) ||
        prints_into_a_stream(brackets.first, code_))
      return lose(value);
    arrive(value);
    if (!is_unknown) return;
    if (has_other_code(brackets, value)) return lose(value);
    if (argument.end == argument.first + 1 && is_changeable_string(argument.first) &&
        is_statement(result.span))
      follow_names(variables_.readers_of(argument.first), value.at_most(Certainty::remade));
    if (call.is_opaque && (value.is_known() || !is_statement(result.span))) return lose(value);
    if (code_.is_cpp() && code_.is_name(callee) &&
        (code_.is_name(callee - 1) || code_.text(callee - 1) == ">"))
      follow_names(variables_.readers_of(callee), guessed(value));
    follow(result.at_most(copies_text(call.name) || code_.text(callee) == ">" ? Certainty::guessed
                                                                              : Certainty::remade));
  }

  // Whether a call gets another string too that reads as a part of a program, and so may join the two.
  bool has_other_code(Span brackets, const Value& value) const {
    const auto is_other_code = [&](std::size_t part) {
      return std::ranges::count(value.parts, part) == 0 && !has_kernel_[part] &&
             strings_[part].text.find_first_of("#;") != std::string::npos;
    };
    for (std::size_t at = brackets.first; at < brackets.end; ++at) {
      const auto string = std::ranges::lower_bound(strings_, at, {}, &String::first);
      const bool starts_string = string != strings_.end() && string->first == at;
      if (!starts_string && !code_.is_name(at)) continue;
      if (std::ranges::any_of(
              variables_.parts_of({at, starts_string ? string->end : at + 1}).value_or(Parts()),
              is_other_code))
        return true;
    }
    return false;
  }

  // A function may take it by reference.
  bool is_changeable_string(std::size_t name) const {
    return std::ranges::any_of(code_.mentions(code_.text(name)), [&](std::size_t at) {
      return code_.text(at - 1) == "string" && !code_.follows_in_statement(at, "const");
    });
  }

  // Nothing takes its value.
  bool is_statement(Span span) const {
    return code_.is_cpp() && code_.is(span.first - 1, {"", ";", "{", "}", ")", "else"}) &&
           code_.text(span.end) == ";";
  }

  // The value stands among the parameters, so it is a default if it is not the name of one.
  void follow_default(const Value& value, std::size_t name, std::size_t position) {
    if (code_.text(value.span.first - 1) != "=") return;
    const Syntax::Function& function = *std::ranges::find(code_.functions(), name, &Syntax::Function::name);
    const Span element = code_.elements(name + 1)[position];
    for (const std::size_t parameter : function.parameters)
      if (element.contains(parameter))
        follow_names(code_.mentions(code_.text(parameter), function.body), value);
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
  const std::vector<String>& strings_;
  Variables variables_;
  const std::vector<bool>& has_kernel_;
  std::array<std::set<std::pair<Span, Parts>>, 4> seen_;  // by their certainty
  std::size_t arrivals_ = 0;
};

}  // namespace

bool is_looked_at(std::size_t mention, const Syntax& code) {
  std::size_t open = code.tokens().opening(mention);
  while (code.text(open) == "(" && !code.is_name(open - 1)) open = code.tokens().opening(open);
  if (code.text(open) == "(") return only_looks(code.text(open - 1)) && !prints_into_a_stream(open, code);
  for (std::size_t at = mention; !code.is(at, {"", ";", "{", "}"}); --at)
    if (code.is(at, {"cout", "cerr", "clog"})) return true;
  return false;
}

Uses uses_of(std::size_t index, const std::vector<String>& strings, const std::vector<bool>& has_kernel,
             const Syntax& syntax, Certainty certainty) {
  const String& string = strings[index];
  Follower follower(strings, has_kernel, syntax);
  Uses& uses = follower.uses;
  uses.use = string.use;
  if (string.use != Use::stringified)
    follower.follow({.span = {string.first, string.end}, .parts = {index}, .certainty = certainty});
  if (uses.use != Use::as_written || uses.texts.empty()) uses.texts = {{index}};
  return std::move(uses);
}

}  // namespace cldrift::frontend::embedded
