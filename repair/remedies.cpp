#include "repair/remedies.h"

#include <algorithm>
#include <set>

#include "math/library.h"
#include "repair/formulas.h"

namespace cldrift::repair {
namespace {

using fp_models::Freedom;
using Kind = Expression::Kind;
using Rule = std::optional<Step> (*)(const Expression&);

constexpr const char* fast_math = "-cl-fast-relaxed-math";
constexpr const char* unsafe_math = "-cl-unsafe-math-optimizations";

// The standard function that it computes.
std::string function_of(const Culprit& culprit) {
  switch (culprit.code) {
    case ir::Opcode::image_read: return "read_imagef";
    case ir::Opcode::fdiv: return "divide";
    case ir::Opcode::call: return standard_name(culprit.name);
    default: return std::string(name_of(culprit.code));
  }
}

// Whether the expression gives that function, as written or after an edit.
bool computes(const Expression& expression, const std::string& function) {
  if (expression.kind != Kind::call) return expression.kind == Kind::quotient && function == "divide";
  static const std::set<std::pair<std::string, std::string>> parts{
      {"recip", "divide"}, {"sincos", "sin"}, {"sincos", "cos"}, {"min", "fmin"},
      {"max", "fmax"},     {"clamp", "fmin"}, {"clamp", "fmax"}};
  const std::string name = standard_name(expression.name);
  return name == function || parts.contains({name, function});
}

// The steps that put the math library in its place. All of a macro has one place, and so may hold several.
std::vector<Step> portable_steps(const Syntax& syntax, const Culprit& culprit) {
  std::vector<Step> steps;
  if (culprit.type != ir::Type::f32 && culprit.type != ir::Type::f64) return steps;
  std::vector<const Expression*> found;
  for (const Expression& each : syntax.expressions)
    if (each.point == culprit.point && computes(each, function_of(culprit)) && each.type.scalar != "half" &&
        (each.type.is_float() || each.kind == Kind::quotient))
      found.push_back(&each);
  for (const Expression* each : found) {
    // A double that is a float by now has had its constants edited. Among several, that is not known.
    const bool is_double = each->type.scalar == "double";
    std::optional<Step> step =
        portable(*each, is_double && culprit.type == ir::Type::f64 ? "double" : "float");
    if (!step) continue;
    if (is_double && found.size() > 1)
      for (const char* scalar : {"float", "double"})
        std::ranges::copy(portable(*each, scalar).value().sections, std::back_inserter(step->sections));
    steps.push_back(std::move(*step));
  }
  return steps;
}

class Pinner {
 public:
  Pinner(const Syntax& syntax, const ir::MathOptions& options, Style style)
      : syntax_(syntax), options_(options), style_(style) {}

  void pin(const Culprit& culprit) {
    switch (culprit.freedom) {
      case Freedom::contraction: return pin_contraction(culprit);
      case Freedom::division:
      case Freedom::sampling: return take_portable(culprit);
      case Freedom::builtin:
      case Freedom::native: return pin_call(culprit);
      case Freedom::reassociation: return drop_unsafe_math();
      case Freedom::finite_math: return drop_finite_math();
      case Freedom::signed_zero: return drop(options_.no_signed_zeros, "-cl-no-signed-zeros");
      case Freedom::subnormals: return pin_subnormals(culprit);
      case Freedom::conversion: return pin_conversion(culprit);
      case Freedom::fp64: take(in_statement(culprit, Kind::literal), suffixed); return;
      case Freedom::unspecified: return pin_limit(culprit);
      default: return;
    }
  }

  std::vector<Step> finish() {
    std::ranges::move(pragmas_for(syntax_, contracted_, style_), std::back_inserter(steps_));
    return std::move(steps_);
  }

 private:
  using Expressions = std::vector<const Expression*>;

  template <class Test>
  Expressions where(Kind kind, Test test) const {
    Expressions found;
    for (const Expression& expression : syntax_.expressions)
      if (expression.kind == kind && test(expression)) found.push_back(&expression);
    return found;
  }
  // A call whose `native_` prefix an earlier step has taken off still has it in the syntax.
  Expressions at(const Culprit& culprit, Kind kind) const {
    return where(kind, [&](const Expression& each) {
      return each.point == culprit.point && (kind != Kind::call || each.name == culprit.name ||
                                             each.name.ends_with("_" + culprit.name) || culprit.name.empty());
    });
  }
  Expressions in_statement(const Culprit& culprit, Kind kind) const {
    return where(kind, [&](const Expression& each) { return each.statement.contains(culprit.point); });
  }

  bool take(const Expressions& expressions, Rule rule) {
    const std::size_t before = steps_.size();
    for (const Expression* expression : expressions)
      if (std::optional<Step> step = rule(*expression)) steps_.push_back(std::move(*step));
    return steps_.size() > before;
  }

  bool is_relaxed() const { return options_.unsafe_math || options_.fast_relaxed_math; }
  void drop_unsafe_math() {
    if (is_relaxed()) steps_.push_back({.drop_options = {fast_math, unsafe_math}});
  }
  // Unsafe math implies each of the options that this is used for.
  void drop(bool is_given, const char* option) {
    if (is_given) steps_.push_back({.drop_options = {option}});
    drop_unsafe_math();
  }
  void drop_finite_math() {
    if (options_.finite_math) steps_.push_back({.drop_options = {"-cl-finite-math-only"}});
    if (options_.fast_relaxed_math)
      steps_.push_back({.add_options = {unsafe_math}, .drop_options = {fast_math}});
  }

  // With -cl-mad-enable, a compiler may ignore the pragma.
  void pin_contraction(const Culprit& culprit) {
    const bool heeds_pragma = !options_.mad_enable && !is_relaxed();
    if (!heeds_pragma && style_.may_fuse &&
        take(at({.point = culprit.sum.value_or(culprit.point)}, Kind::sum), fused))
      return;
    drop(options_.mad_enable, "-cl-mad-enable");
    contracted_.push_back(culprit.point);
  }

  // The library holds under no math option, and pins no value whose type is the device's to choose.
  void take_portable(const Culprit& culprit) {
    if (is_relaxed()) return drop_unsafe_math();
    if (culprit.narrows) return;
    for (Step& step : portable_steps(syntax_, culprit)) {
      step.includes_math = style_.includes_math;
      steps_.push_back(std::move(step));
    }
  }

  void pin_call(const Culprit& culprit) {
    if (culprit.code == ir::Opcode::image_read || culprit.code == ir::Opcode::image_write) return;
    const std::size_t before = steps_.size();
    for (const Expression* call : at(culprit, Kind::call)) {
      Expression current = *call;
      current.name = culprit.name;
      if (style_.may_fuse && take({&current}, fused)) continue;
      if (std::optional<Formula> formula = written_out(current)) {
        steps_.push_back(std::move(formula->step));
        if (formula->can_fuse) contracted_.push_back(culprit.point);
      } else {
        take({&current}, precise);
      }
    }
    if (steps_.size() == before && culprit.freedom == Freedom::builtin) take_portable(culprit);
  }

  void pin_limit(const Culprit& culprit) {
    if (culprit.picks_zero || !take(at(culprit, Kind::call), defined_everywhere)) take_portable(culprit);
  }

  // No option forbids flushing floats, so only a constant can be moved out of its way.
  void pin_subnormals(const Culprit& culprit) {
    if (culprit.type == ir::Type::f64) return drop(options_.denorms_are_zero, "-cl-denorms-are-zero");
    if (take(in_statement(culprit, Kind::literal), made_normal)) return;
    const auto function = std::ranges::find_if(
        syntax_.blocks, [&](const frontend::Block& block) { return block.extent.contains(culprit.point); });
    if (function != syntax_.blocks.end())
      take(
          where(Kind::literal, [&](const Expression& each) { return function->extent.contains(each.point); }),
          made_normal);
  }

  // An implicit conversion has no place of its own. A read converts its coordinates, and the library's
  // saturates.
  void pin_conversion(const Culprit& culprit) {
    if (culprit.code == ir::Opcode::image_read) return take_portable(culprit);
    const bool in_call = take(at(culprit, Kind::call), saturated);
    if (!take(at(culprit, Kind::conversion), saturated) && !in_call)
      take(in_statement(culprit, Kind::conversion), saturated);
  }

  const Syntax& syntax_;
  const ir::MathOptions& options_;
  Style style_;
  std::vector<Step> steps_;
  std::vector<Point> contracted_;
};

}  // namespace

bool may_edit(const Culprit& culprit) {
  return std::ranges::count(
             std::array{Freedom::reassociation, Freedom::finite_math, Freedom::signed_zero, Freedom::half},
             culprit.freedom) == 0;
}

bool stays_inexact(const Syntax& syntax, const Culprit& culprit) {
  if (culprit.freedom != Freedom::builtin && culprit.freedom != Freedom::native &&
      culprit.freedom != Freedom::sampling)
    return false;
  const std::string name = function_of(culprit);
  if (name == "mad" || name == "recip" || name.starts_with(math::prefix)) return false;
  if (culprit.freedom == Freedom::builtin && culprit.code != ir::Opcode::call) return true;
  if (!portable_steps(syntax, culprit).empty()) return false;
  return std::ranges::none_of(syntax.expressions, [&](const Expression& call) {
    if (call.kind != Kind::call || call.point != culprit.point || !call.name.ends_with(name)) return false;
    Expression standard = call;
    standard.name = name;
    return written_out(standard).has_value();
  });
}

std::vector<Step> pin(const Syntax& syntax, const ir::MathOptions& options,
                      const std::vector<Culprit>& culprits, Style style) {
  Pinner pinner(syntax, options, style);
  for (const Culprit& culprit : culprits) pinner.pin(culprit);
  return pinner.finish();
}

std::vector<Step> initialisers_in(const Syntax& syntax) {
  std::vector<Step> steps;
  for (const Expression& expression : syntax.expressions)
    if (expression.kind == Kind::unset_variable)
      if (std::optional<Step> step = zeroed(expression)) steps.push_back(std::move(*step));
  return steps;
}

std::vector<Step> clamp_argument(const Syntax& syntax, const Point& point) {
  std::vector<Step> steps;
  for (const Expression& expression : syntax.expressions)
    if (expression.kind == Kind::call && expression.point == point)
      if (std::optional<Step> step = clamped(expression)) steps.emplace_back(std::move(*step)).clamps = true;
  return steps;
}

}  // namespace cldrift::repair
