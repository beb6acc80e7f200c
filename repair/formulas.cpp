#include "repair/formulas.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include <fmt/format.h>

#include "math/library.h"

namespace cldrift::repair {
namespace {

using frontend::Operand;
using Kind = Expression::Kind;

// An operand that is longer than this would make a formula that repeats it unreadable.
constexpr unsigned max_repeated = 80;
// A number of so few digits is a round one.
constexpr int round_digits = 5;

std::string literal(const Expression& expression, std::string_view digits) {
  const std::string& scalar = expression.type.scalar;
  if (scalar == "half") return fmt::format("(half){}f", digits);
  return fmt::format("{}{}", digits, scalar == "float" ? "f" : "");
}

// An integer takes whatever type the float beside it has.
std::string whole_number(const Expression& expression, int value) {
  return expression.is_generic ? fmt::to_string(value) : literal(expression, fmt::format("{}.0", value));
}

// Operands go in as `$1`, beside an operator; as `#1`, as an argument; and as `@1`, as an argument of the
// expression's own type.
bool converts(const Expression& expression, char form, const Operand& operand) {
  return form == '@' ? operand.type != expression.type
                     : form == '$' && operand.type.scalar != expression.type.scalar;
}

Parts operand_parts(const Expression& expression, char form, const Operand& operand) {
  const std::string type = form == '@' ? expression.type.text() : expression.type.scalar;
  if (converts(expression, form, operand))
    return {fmt::format("({}){}", type, operand.in_parentheses ? "" : "("), operand.text,
            operand.in_parentheses ? "" : ")"};
  return operand.is_primary || form != '$' ? Parts{operand.text} : Parts{"(", operand.text, ")"};
}

// Each comment that no part holds goes before the first part that followed it.
void keep_comments(const Expression& expression, Parts& parts) {
  for (const Stretch& comment : expression.comments) {
    const auto kept_as = [&](auto test) {
      return std::ranges::find_if(parts, [&](const Part& part) {
        const auto* kept = std::get_if<Stretch>(&part);
        return kept != nullptr && test(*kept);
      });
    };
    if (kept_as([&](const Stretch& kept) { return kept.contains(comment.start()); }) != parts.end()) continue;
    const auto next = kept_as([&](const Stretch& kept) { return kept.begin > comment.begin; });
    const auto placed = parts.insert(next, comment);
    if (placed + 1 == parts.end()) parts.insert(placed, " ");
  }
}

std::optional<Step> rewritten(const Expression& expression, std::string message, std::string_view pattern) {
  if (!expression.whole) return std::nullopt;
  Parts parts;
  std::vector<unsigned> uses(expression.operands.size());
  for (std::size_t at = pattern.find_first_of("$#@"); at != std::string_view::npos;
       at = pattern.find_first_of("$#@")) {
    const std::size_t index = pattern[at + 1] - '1';
    const Operand& operand = expression.operands.at(index);
    if (++uses[index] > 1 && (!operand.is_pure || operand.text.end - operand.text.begin > max_repeated))
      return std::nullopt;
    if (expression.is_generic && converts(expression, pattern[at], operand)) return std::nullopt;
    // Arguments that stay in order keep the line breaks and comments between them.
    const bool follows = expression.kind == Kind::call && index > 0 && uses[index - 1] > 0 &&
                         pattern.substr(0, at).ends_with(", ");
    parts.emplace_back(std::string(pattern.substr(0, follows ? at - 2 : at)));
    if (follows)
      parts.emplace_back(
          Stretch{operand.text.file, expression.operands[index - 1].text.end, operand.text.begin});
    std::ranges::move(operand_parts(expression, pattern[at], operand), std::back_inserter(parts));
    pattern.remove_prefix(at + 2);
  }
  parts.emplace_back(std::string(pattern));
  keep_comments(expression, parts);
  const unsigned anchor =
      expression.whole->contains(expression.point) ? expression.point.offset : expression.whole->begin;
  return Step{std::move(message), Rewrite{*expression.whole, std::move(parts), anchor, 2 * expression.depth}};
}

std::string enclosed(const Expression& expression, const std::string& pattern) {
  return expression.stands_alone ? pattern : "(" + pattern + ")";
}

std::optional<Step> renamed(const Expression& expression, const std::string& name) {
  if (!expression.name_text) return std::nullopt;
  return Step{fmt::format("use '{}' for '{}'", name, expression.name),
              Rewrite{*expression.name_text, {name}, expression.name_text->begin, 2 * expression.depth + 1}};
}

// An operator between two operands that a host makes integers would round or wrap, where the call converted
// them. No call compiles with nothing but integers, though.
bool stays_float(const Expression& call, std::size_t left, std::size_t right) {
  const auto is_float = [&](const Operand& operand) {
    return operand.is_surely_float || converts(call, '$', operand);
  };
  const std::string& name = call.operands[0].type_name;
  return is_float(call.operands[left]) || is_float(call.operands[right]) ||
         (!name.empty() &&
          std::ranges::count(call.operands, name, &Operand::type_name) == std::ssize(call.operands));
}

// Empty if there is none.
std::string formula_of(const Expression& call) {
  const std::string& name = call.name;
  const bool spread = std::ranges::any_of(
      call.operands, [&](const Operand& operand) { return operand.type.lanes == call.type.lanes; });
  if (name == "mad" && spread && stays_float(call, 0, 1)) return enclosed(call, "$1 * $2 + $3");
  if (call.is_generic) return "";  // the others depend on the precision
  if (name == "radians") return enclosed(call, "$1 * " + literal(call, "0.017453292519943295"));
  if (name == "degrees") return enclosed(call, "$1 * " + literal(call, "57.29577951308232"));
  return "";
}

std::optional<Step> exact_power(const Expression& call) {
  const bool is_power = call.name.ends_with("powr") || call.name == "pow" || call.name == "pown";
  if (is_power && call.operands[1].constant == 2 && call.operands[0].type == call.type &&
      stays_float(call, 0, 0))
    return rewritten(call, fmt::format("write this '{}' as a product", call.name), enclosed(call, "$1 * $1"));
  const bool of_two = is_power ? call.operands[0].constant == 2 : call.name.ends_with("exp2");
  if (!of_two || !call.operands.back().integer || call.type.lanes != 1 || call.is_generic)
    return std::nullopt;
  Expression scaled = call;
  scaled.operands = {{.text = *call.operands.back().integer}};
  return rewritten(scaled, fmt::format("use 'ldexp' for this '{}'", call.name),
                   fmt::format("ldexp({}, #1)", literal(call, "1.0")));
}

// Whether another build may call another overload.
bool is_generic_call(const Expression& call) { return call.is_generic || !call.whole; }

// The plain function takes two floats, or a float and an integer. The macro takes whatever `/` does.
std::optional<Step> portable_quotient(const Expression& quotient, const std::string& scalar) {
  const std::vector<Operand>& operands = quotient.operands;
  if (!quotient.whole) return std::nullopt;
  const bool is_call = quotient.kind == Kind::call;
  const bool takes_any =
      is_generic_call(quotient) || std::ranges::any_of(operands, [](const Operand& operand) {
        return operand.is_generic || operand.type.scalar == "half";
      });
  const std::string name = takes_any ? "CLDRIFT_DIVIDE" : "cldrift_divide";
  // A built-in converts its operands to float.
  std::string arguments = "#1, #2";
  if (is_call && !takes_any)
    arguments = operands.size() == 1 ? "1.0f, @1" : "@1, @2";
  else if (is_call && operands.size() == 1)
    arguments = "1.0f, #1";
  else if (is_call && std::ranges::none_of(operands, &Operand::is_surely_float))
    arguments = "1.0f * $1, #2";
  std::optional<Step> step =
      rewritten(quotient, fmt::format("use '{}' for '{}'", name, quotient.name),
                fmt::format("{}{}({})", quotient.name == "/=" ? "#1 = " : "", name, arguments));
  if (step)
    step->sections = {takes_any ? "divide_any" : "divide." + scalar + (quotient.type.lanes > 1 ? "n" : "")};
  return step;
}

// It rewrites the same text as `defined_everywhere`, so that it can take that edit's place.
std::optional<Step> portable_limit(const Expression& call) {
  std::optional<Step> step =
      call.name == "clamp" && call.whole
          ? rewritten(call, "use 'cldrift_clamp' for 'clamp'", "cldrift_clamp(#1, #2, #3)")
          : renamed(call, "cldrift_" + call.name);
  if (step) step->sections = {"limits"};
  return step;
}

// A kernel cannot ask a sampler for its settings, so they are written into the call.
std::optional<Step> portable_sampling(const Expression& call) {
  if (call.operands.size() != 3 || call.operands[1].sampler.empty() || call.operands[2].is_generic ||
      call.operands[2].type.scalar != "float")
    return std::nullopt;
  const std::string& settings = call.operands[1].sampler;
  std::optional<Step> step =
      rewritten(call, "use 'cldrift_read_imagef', with the sampler's settings, for 'read_imagef'",
                fmt::format("cldrift_read_imagef(#1, {}, #3)", settings));
  if (step) step->sections = {"read_imagef.float"};
  return step;
}

// Whether the nearest float is still what the author meant: the same digits, or a long fraction cut short.
// Whoever writes 7.9999999 means to stay below 8.
bool survives_as_float(double value) {
  if (value != 0 && (value < FLT_MIN || value > FLT_MAX)) return false;
  const auto single = static_cast<float>(value);
  const auto with_digits = [&](int digits) { return fmt::format("{:.{}e}", single, digits - 1); };
  if (single == value || std::stod(fmt::to_string(single)) == value) return true;
  return single != std::rint(single) && std::strtof(with_digits(round_digits).c_str(), nullptr) != single;
}

}  // namespace

std::optional<Formula> written_out(const Expression& call) {
  if (call.operands.empty()) return std::nullopt;
  if (std::optional<Step> power = exact_power(call)) return Formula{std::move(*power)};
  const std::string pattern = formula_of(call);
  if (pattern.empty()) return std::nullopt;
  std::optional<Step> step = rewritten(call, fmt::format("write out '{}'", call.name), pattern);
  if (!step) return std::nullopt;
  return Formula{std::move(*step), call.name == "mad"};
}

std::string standard_name(const std::string& name) {
  const bool approximates =
      name.starts_with("native_") || name.starts_with("half_") || name.starts_with("fast_");
  return approximates ? name.substr(name.find('_') + 1) : name;
}

std::optional<Step> portable(const Expression& expression, const std::string& scalar) {
  if (expression.kind == Kind::quotient) return portable_quotient(expression, scalar);
  const std::string stem = standard_name(expression.name);
  if (stem == "divide" || stem == "recip") return portable_quotient(expression, scalar);
  if (stem == "min" || stem == "max" || stem == "clamp") return portable_limit(expression);
  if (stem == "read_imagef") return portable_sampling(expression);
  const math::Function* function = math::function_for(stem);
  std::optional<Step> step =
      function != nullptr ? renamed(expression, std::string(function->name)) : std::nullopt;
  if (!step) return step;
  const bool is_generic = is_generic_call(expression);
  for (const std::string& type : is_generic ? Words{"float", "double", "half"} : Words{scalar}) {
    step->sections.push_back(fmt::format("{}.{}", stem, type));
    if (is_generic || expression.type.lanes > 1) step->sections.push_back(step->sections.back() + "n");
  }
  return step;
}

std::optional<Step> precise(const Expression& call) {
  const std::string name = standard_name(call.name);
  if (name == call.name) return std::nullopt;
  if (name != "divide" && name != "recip") return renamed(call, name);
  // These two are for floats alone. Operands that a host may make integers still need a float among them.
  const bool is_float = std::ranges::any_of(call.operands, [&](const Operand& operand) {
    return operand.is_surely_float || converts(call, '$', operand);
  });
  const std::string quotient = is_float ? "$1 / $2" : "1.0f * $1 / $2";
  return rewritten(call, fmt::format("use '/' for '{}'", call.name),
                   enclosed(call, name == "divide" ? quotient : "1.0f / $1"));
}

std::optional<Step> fused(const Expression& expression) {
  if (expression.kind == Kind::call)
    return expression.name == "mad" ? renamed(expression, "fma") : std::nullopt;
  static const std::map<std::string, std::string_view> patterns{{"ab+c", "fma(@1, @2, @3)"},
                                                                {"ab-c", "fma(@1, @2, -(@3))"},
                                                                {"c-ab", "fma(-(@1), @2, @3)"},
                                                                {"c+=ab", "#3 = fma(@1, @2, @3)"},
                                                                {"c-=ab", "#3 = fma(-(@1), @2, @3)"}};
  // Unlike an operator, `fma` does not convert operands whose types another build sets apart.
  if (!expression.whole || expression.is_generic ||
      std::ranges::any_of(expression.operands, &Operand::is_generic))
    return std::nullopt;
  std::string pattern(patterns.at(expression.name));
  if (const std::size_t at = pattern.find("-(@"); at != std::string::npos)
    if (const Operand& negated = expression.operands[pattern[at + 3] - '1']; negated.is_primary)
      pattern.erase(at + 4, 1).erase(at + 1, 1);
  return rewritten(expression, "write this sum as 'fma'", pattern);
}

std::optional<Step> saturated(const Expression& conversion) {
  if (conversion.operands.size() != 1 || !conversion.operands[0].type.is_float() ||
      conversion.type.is_float() || conversion.type.scalar.empty())
    return std::nullopt;
  const std::string name = fmt::format("convert_{}_sat", conversion.type.text());
  if (conversion.kind == Kind::call) {
    const std::size_t rounding = conversion.name.find("_rt");
    if (!conversion.name.starts_with("convert_") || conversion.name.find("_sat") != std::string::npos)
      return std::nullopt;
    return renamed(conversion,
                   name + (rounding != std::string::npos ? conversion.name.substr(rounding) : ""));
  }
  if (conversion.is_generic) return std::nullopt;
  return rewritten(conversion, fmt::format("convert with '{}'", name),
                   name + (conversion.operands[0].in_parentheses ? "#1" : "(#1)"));
}

std::optional<Step> defined_everywhere(const Expression& call) {
  // The same text may serve integers too.
  if (!call.type.is_float() || !call.whole || call.is_generic) return std::nullopt;
  if (call.name == "clamp")
    return rewritten(call, "write 'clamp' as 'fmin' of 'fmax'", "fmin(fmax(#1, #2), #3)");
  return call.name == "min" || call.name == "max" ? renamed(call, "f" + call.name) : std::nullopt;
}

std::optional<Step> suffixed(const Expression& literal) {
  if (literal.type.scalar != "double" || literal.is_generic || !survives_as_float(literal.value))
    return std::nullopt;
  if (literal.name.starts_with("M_")) return renamed(literal, literal.name + "_F");
  if (!literal.whole) return std::nullopt;
  const Stretch& text = *literal.whole;
  return Step{literal.is_named ? "convert this macro's value to float" : "add an 'f' suffix",
              Rewrite{text, literal.is_named ? Parts{"(float)(", text, ")"} : Parts{text, "f"}, text.begin,
                      2 * literal.depth}};
}

std::optional<Step> made_normal(const Expression& literal) {
  if (literal.value == 0 || literal.value >= FLT_MIN || literal.type.scalar != "float" ||
      literal.is_generic || literal.is_named)
    return std::nullopt;
  return rewritten(literal, "use FLT_MIN for this subnormal constant", "FLT_MIN");
}

std::optional<Step> zeroed(const Expression& variable) {
  if (!variable.name_text) return std::nullopt;
  const Stretch& last = *variable.name_text;
  return Step{"give this variable, which may be read unset, the value 0",
              Rewrite{last, {last, " = " + variable.name}, variable.point.offset}};
}

std::optional<Step> clamped(const Expression& call) {
  if (call.operands.size() != 1 || call.operands[0].type != call.type) return std::nullopt;
  const std::string one = whole_number(call, 1);
  Parts parts{"fmax(", call.operands[0].text,
              fmt::format(", {})", call.name == "acosh" ? one : whole_number(call, 0))};
  if (call.name == "acos" || call.name == "asin" || call.name == "acospi" || call.name == "asinpi")
    parts = {"clamp(", call.operands[0].text, fmt::format(", -{0}, {0})", one)};
  else if (call.name != "acosh" && call.name != "sqrt" && !call.name.ends_with("_sqrt"))
    return std::nullopt;
  return Step{
      fmt::format("clamp the argument of '{}'", call.name),
      Rewrite{call.operands[0].text, std::move(parts), call.operands[0].text.begin, 2 * call.depth + 1}};
}

}  // namespace cldrift::repair
