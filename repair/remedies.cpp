#include "repair/remedies.h"

#include <algorithm>

#include "repair/formulas.h"

namespace cldrift::repair {
namespace {

using fp_models::Freedom;
using Kind = Expression::Kind;
using Rule = std::optional<Step> (*)(const Expression&);

constexpr const char* fast_math = "-cl-fast-relaxed-math";
constexpr const char* unsafe_math = "-cl-unsafe-math-optimizations";

class Pinner {
 public:
  Pinner(const Syntax& syntax, const ir::MathOptions& options, Style style)
      : syntax_(syntax), options_(options), style_(style) {}

  void pin(const Culprit& culprit) {
    switch (culprit.freedom) {
      case Freedom::contraction: return pin_contraction(culprit);
      case Freedom::division: return pin_division(culprit);
      case Freedom::builtin:
      case Freedom::native: return pin_call(culprit);
      case Freedom::reassociation: return drop_unsafe_math();
      case Freedom::finite_math: return drop_finite_math();
      case Freedom::signed_zero: return drop(options_.no_signed_zeros, "-cl-no-signed-zeros");
      case Freedom::subnormals: return pin_subnormals(culprit);
      case Freedom::conversion: return pin_conversion(culprit);
      case Freedom::fp64: take(in_statement(culprit, Kind::literal), suffixed); return;
      case Freedom::unspecified: take(at(culprit, Kind::call), defined_everywhere); return;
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

  void pin_division(const Culprit& culprit) {
    drop_unsafe_math();
    if (culprit.type == ir::Type::f32 && !options_.correctly_rounded)
      steps_.push_back({.add_options = {correctly_rounded}});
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
    if (steps_.size() == before && culprit.freedom == Freedom::builtin) drop_unsafe_math();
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

  // An implicit conversion has no place of its own.
  void pin_conversion(const Culprit& culprit) {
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
  return std::ranges::count(std::array{Freedom::division, Freedom::reassociation, Freedom::finite_math,
                                       Freedom::signed_zero, Freedom::sampling, Freedom::half},
                            culprit.freedom) == 0;
}

bool stays_inexact(const Syntax& syntax, const Culprit& culprit) {
  if (culprit.freedom != Freedom::builtin && culprit.freedom != Freedom::native)
    return culprit.freedom == Freedom::sampling;
  const std::string name =
      culprit.freedom == Freedom::native ? culprit.name.substr(culprit.name.find('_') + 1) : culprit.name;
  if (name == "mad" || name == "sqrt" || name == "divide" || name == "recip") return false;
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

std::vector<Step> clamp_argument(const Syntax& syntax, const Point& point) {
  std::vector<Step> steps;
  for (const Expression& expression : syntax.expressions)
    if (expression.kind == Kind::call && expression.point == point)
      if (std::optional<Step> step = clamped(expression)) steps.push_back(std::move(*step));
  return steps;
}

}  // namespace cldrift::repair
