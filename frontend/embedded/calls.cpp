#include "frontend/embedded/calls.h"

#include <algorithm>

#include "frontend/embedded/known_calls.h"

namespace cldrift::frontend::embedded {
namespace {

bool is_class(std::string_view name, const Syntax& code) {
  return std::ranges::any_of(code.mentions(name), [&](std::size_t at) {
    return code.is(at - 1, {"class", "struct", "public"}) ||
           (code.text(at - 1) == ":" && code.is(at - 3, {"class", "struct"}));
  });
}

// Of `build<float>`, its name.
std::size_t start_of_callee(std::size_t last, const Syntax& code) {
  if (code.text(last) != ">") return last;
  std::size_t first = last;
  for (std::size_t at = last; code.is_name(at) || code.is(at, {"<", ">", ">>", "::", "*", "&"}); --at)
    if (code.text(at + 1) == "<") first = at;
  return first;
}

bool is_macro_or_lambda(std::string_view name, const Syntax& code) {
  return std::ranges::any_of(code.mentions(name), [&](std::size_t at) {
    return (code.text(at - 1) == "define" && code.text(at + 1) == "(") ||
           (code.text(at + 1) == "=" && code.text(at + 2) == (code.is_cpp() ? "[" : "lambda"));
  });
}

// As a thread's target is.
bool passes_function(std::size_t open, const Syntax& code) {
  for (std::size_t at = open + 1; at < code.closing(open); ++at)
    if (code.is_name(at) && code.is(at + 1, {",", ")"}) && !code.callees(code.text(at)).empty()) return true;
  return false;
}

// The text goes into a stream that gets more.
bool adds_to_stream(std::size_t callee, const Syntax& code) {
  return code.text(callee) == "write" && code.is_name(callee - 2) &&
         std::ranges::any_of(code.mentions("write"), [&](std::size_t at) {
           return at != callee && code.text(at - 2) == code.text(callee - 2);
         });
}

// In Python, the classes whose constructor `super().__init__` or `Base.__init__` may be.
std::vector<std::string_view> names_called(std::size_t callee, const Syntax& code) {
  if (code.text(callee) != "__init__") return {code.text(callee)};
  return code.is_name(callee - 2) ? std::vector{code.text(callee - 2)} : code.bases_around(callee);
}

}  // namespace

bool prints_into_a_stream(std::size_t open, const Syntax& code) {
  if (code.is(open - 1, {"fputs", "fprintf"}))
    return !code.mentions("open_memstream").empty() || !code.mentions("fmemopen").empty();
  return code.text(open - 1) == "print" && std::ranges::any_of(code.elements(open), [&](Span argument) {
           return code.text(argument.first) == "file" && code.text(argument.first + 1) == "=" &&
                  !code.is(argument.end - 1, {"stdout", "stderr"});
         });
}

bool is_constructed(std::size_t name, const Syntax& code) {
  if (!code.is_cpp() || code.text(name + 1) != "(") return false;
  if (code.is(name - 1, {":", ","})) return is_class(code.text(name), code);
  return code.is_name(name - 1) && !keeps_text(code.text(name - 1)) &&
         !code.is(name - 1, {"new", "auto", "const", "define"});
}

Outlet as_imported(std::string_view name, const Syntax& code) {
  Outlet outlet{std::string(name), true};
  for (std::size_t at : code.is_cpp() ? std::span<const std::size_t>() : code.mentions(name)) {
    if (!code.follows_in_statement(at, "import") || !code.follows_in_statement(at, "from")) continue;
    if (code.text(at - 1) == "as") outlet.name = code.text(at - 2);
    while (code.text(at) != "import") --at;
    if (code.is_name(at - 1) && code.text(at - 1) != "from") outlet.module = code.text(at - 1);
  }
  return outlet;
}

Call call_at(std::size_t open, std::size_t position, const Syntax& code) {
  Call call{start_of_callee(open - 1, code)};
  std::size_t callee = call.first;
  if (is_constructed(callee, code) && code.is_name(callee - 1)) --callee;
  if (code.is(callee, {"make_unique", "make_shared"})) callee = open - 2;
  call.name = code.text(callee);
  const std::vector<Span> arguments = code.elements(open);
  const std::size_t argument = arguments[position].first;
  const std::string keyword(code.text(argument + 1) == "=" ? code.text(argument) : "");
  if (!code.is_cpp() && code.text(arguments[0].first) == "self" && call.name == "__init__") --position;
  const bool is_of_other = code.is(callee - 1, {".", "->"}) && !code.is(callee - 2, {"self", "cls", "this"});
  for (const std::string_view name : names_called(callee, code)) {
    const std::vector<const Syntax::Function*> functions = code.callees(name);
    for (const Syntax::Function* function : functions)
      if (const std::optional<std::size_t> parameter = code.parameter_for(*function, position, keyword)) {
        call.is_answered_here = true;
        std::ranges::copy(code.mentions(code.text(*parameter), function->body),
                          std::back_inserter(call.readers));
      }
    if (call.is_answered_here && !is_of_other) continue;
    call.outlets.push_back(as_imported(name, code));
    call.outlets.back().argument = {position, keyword};
    call.is_opaque |= !code.is_cpp() && functions.empty() && is_class(name, code);
  }
  call.is_opaque |= is_macro_or_lambda(call.name, code) || adds_to_stream(callee, code) ||
                    (!call.is_answered_here && passes_function(open, code));
  return call;
}

}  // namespace cldrift::frontend::embedded
