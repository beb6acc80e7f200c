// Division, square root and the built-ins: the true function over ranges, and then the accuracy around it.
#include <array>
#include <map>
#include <numbers>

#include "bounds/transfer.h"

namespace cldrift::bounds {
namespace {

using fp_models::Curve;

constexpr Real pi = std::numbers::pi_v<Real>;

// A function of one argument that is monotone on its domain. The magnitude of its slope is largest at an end
// of any range, or at zero.
struct Monotone {
  Range domain;
  Real (*steepness)(Real x);
  // The most that it multiplies a small relative move by, anywhere: |x f'(x) / f(x)|.
  Real condition = infinity;
  bool is_exponential = false;  // its slope is a multiple of its value
};

constexpr Range positive{0, infinity};
// clang-format off
const std::map<std::string_view, Monotone> monotone{
    {"sqrt", {positive, [](Real x) { return 0.5L / std::sqrt(x); }, 0.5L}},
    {"rsqrt", {positive, [](Real x) { return 0.5L / (x * std::sqrt(x)); }, 0.5L}},
    {"cbrt", {everything, [](Real x) { return 1 / (3 * std::cbrt(x * x)); }, 0.334L}},
    {"exp", {everything, [](Real x) { return std::exp(x); }, infinity, true}},
    {"expm1", {everything, [](Real x) { return std::exp(x); }}},
    {"exp2", {everything, [](Real x) { return std::exp2(x) * std::numbers::ln2_v<Real>; }, infinity, true}},
    {"exp10", {everything, [](Real x) { return std::pow(10.0L, x) * std::numbers::ln10_v<Real>; }, infinity, true}},
    {"log", {positive, [](Real x) { return 1 / x; }}},
    {"log2", {positive, [](Real x) { return std::numbers::log2e_v<Real> / x; }}},
    {"log10", {positive, [](Real x) { return std::numbers::log10e_v<Real> / x; }}},
    {"log1p", {{-1, infinity}, [](Real x) { return 1 / (1 + x); }}},
    {"asin", {{-1, 1}, [](Real x) { return 1 / std::sqrt((1 - x) * (1 + x)); }}},
    {"acos", {{-1, 1}, [](Real x) { return 1 / std::sqrt((1 - x) * (1 + x)); }}},
    {"asinpi", {{-1, 1}, [](Real x) { return 1 / (pi * std::sqrt((1 - x) * (1 + x))); }}},
    {"acospi", {{-1, 1}, [](Real x) { return 1 / (pi * std::sqrt((1 - x) * (1 + x))); }}},
    {"atan", {everything, [](Real x) { return 1 / (1 + x * x); }, 1}},
    {"atanpi", {everything, [](Real x) { return 1 / (pi * (1 + x * x)); }, 1}},
    {"sinh", {everything, [](Real x) { return std::cosh(x); }}},
    {"tanh", {everything, [](Real x) { return 1 / (std::cosh(x) * std::cosh(x)); }, 1}},
    {"asinh", {everything, [](Real x) { return 1 / std::sqrt(1 + x * x); }, 1}},
    {"acosh", {{1, infinity}, [](Real x) { return 1 / std::sqrt((x - 1) * (x + 1)); }}},
    {"atanh", {{-1, 1}, [](Real x) { return 1 / ((1 - x) * (1 + x)); }}},
    {"erf", {everything, [](Real x) { return 2 * std::numbers::inv_sqrtpi_v<Real> * std::exp(-x * x); }, 1}},
    {"erfc", {everything, [](Real x) { return 2 * std::numbers::inv_sqrtpi_v<Real> * std::exp(-x * x); }}},
    {"degrees", {everything, [](Real) { return 180 / pi; }, 1}},
    {"radians", {everything, [](Real) { return pi / 180; }, 1}},
};
// clang-format on

// Covers the error of the C library's long double functions, which only ever give slopes here.
Real generously(Real slope) { return std::fabs(slope) * (1 + 0x1p-40L); }

// The true function, with how far it moves for a unit move of each argument.
struct Shape {
  Range range = everything;
  bool nan = true;
  std::vector<Real> slopes;  // without them, it may jump
  // How far the logarithm of its magnitude moves for a unit move of the logarithms of all the arguments; or
  // for one of each argument itself.
  Real condition = infinity;
  std::vector<Real> rates;
};

class Shapes {
 public:
  Shapes(const fp_models::Builtin& builtin, const Operands& operands, Type type)
      : builtin_(builtin),
        function_(fp_models::function_of(builtin)),
        operands_(operands),
        type_(type),
        x_(operands[0].range),
        y_(operands.facts.back().range),
        finite_(std::ranges::none_of(operands.facts, &AbstractValue::may_be_nonfinite)) {}

  Shape find() const {
    const auto row = monotone.find(builtin_.computes);
    if (row != monotone.end()) return of_monotone(row->second);
    if (builtin_.curve == Curve::sign)
      return {{x_.low < 0 ? -1.0L : (x_.low > 0 && finite_ ? 1.0L : 0.0L),
               x_.high > 0 ? 1.0L : (x_.high < 0 && finite_ ? -1.0L : 0.0L)},
              false};
    switch (finite_ ? builtin_.curve : Curve::other) {
      case Curve::sine:
      case Curve::cosine: return of_wave();
      case Curve::power:
      case Curve::positive_power: return of_power();
      case Curve::length: return of_length();
      case Curve::catenary:
        return {hull(at({smallest(x_)}), at({largest(x_)})),
                false,
                {generously(std::sinh(largest(x_)))},
                infinity,
                {1}};
      case Curve::tangent:
        if (largest(x_) >= 1.57L) break;
        return {
            hull(at({x_.low}), at({x_.high})), false, {generously(1 + std::pow(std::tan(largest(x_)), 2))}};
      case Curve::angle: return of_angle();
      case Curve::within_one: return {{-1, 1}, false};
      case Curve::fraction: return {{0, 1}, false};
      case Curve::step: return {{0, 1}, x_.high >= operands_[1].range.low};
      case Curve::excess: return {{0, std::max(up(x_.high - y_.low), 0.0L)}, false, {1, 1}};
      case Curve::modulo: return {meet(hull(x_, {}), {-largest(y_), largest(y_)}), y_.contains(0)};
      case Curve::remainder: return {{-largest(y_) / 2, largest(y_) / 2}, y_.contains(0)};
      case Curve::either: return {hull(x_, y_), false};
      default: break;
    }
    return {};
  }

 private:
  Range at(std::initializer_list<Real> args) const {
    const Real value = fp_models::reference(function_, {{args.begin(), args.size()}, type_}, Type::f64).value;
    return outward({value, value});
  }

  Shape of_monotone(const Monotone& row) const {
    const Range x = meet(x_, row.domain);
    if (is_empty(x)) return {nothing};
    Shape shape{hull(at({x.low}), at({x.high})), operands_[0].nan || !covers(row.domain, x_)};
    if (builtin_.curve == Curve::reciprocal_root && x.low == 0)
      shape.range = everything;  // of -0, it is -Inf
    shape.slopes = {generously(std::max({std::fabs(row.steepness(x.low)), std::fabs(row.steepness(x.high)),
                                         x.contains(0) ? row.steepness(0) : 0}))};
    shape.condition = row.condition;
    const auto flattest = [&](Range part) {
      return std::min({row.steepness(part.low), row.steepness(part.high),
                       part.contains(0) ? row.steepness(0) : infinity});
    };
    // One that is zero at zero is at least as large as its least slope on the way makes it.
    if (row.domain.contains(0) && at({0}) == Range{})
      shape.condition = std::min(shape.condition, generously(shape.slopes[0] / flattest(hull(x, {}))));
    if (row.is_exponential) shape.rates = {generously(row.steepness(0))};
    // Mills's ratio.
    if (builtin_.computes == "erfc") shape.rates = {generously(x.high + std::sqrt(x.high * x.high + 2))};
    return shape;
  }

  // Between its ends, a wave reaches 1 or -1 where the range holds a crest or a trough.
  Shape of_wave() const {
    const Real half_turn = builtin_.has(fp_models::in_half_turns) ? 1 : pi;
    const Range turns = widened(plus(times(x_, {1 / half_turn, 1 / half_turn}),
                                     builtin_.curve == Curve::sine ? Range{-0.5, -0.5} : Range{}),
                                0x1p-20L);
    Shape shape{{-1, 1}, false, {generously(pi / half_turn)}};
    if (largest(turns) > 0x1p30L || width(turns) >= 2) return shape;
    if (builtin_.curve == Curve::sine && largest(x_) < half_turn / 2) shape.condition = 1;
    shape.range = hull(at({x_.low}), at({x_.high}));
    for (auto n = static_cast<long>(std::ceil(turns.low)); static_cast<Real>(n) <= turns.high; ++n)
      shape.range = hull(shape.range, n % 2 == 0 ? Range{1, 1} : Range{-1, -1});
    return shape;
  }

  // For a positive base, it is monotone in each argument. A whole exponent also takes a negative one.
  Shape of_power() const {
    const bool whole = is_point(y_) && y_.low == std::floor(y_.low) && builtin_.curve == Curve::power;
    const Range base = whole ? magnitudes(x_) : x_;
    if (base.low < 0 || (base.low == 0 && y_.low <= 0)) return {};
    const auto power = [&](Range exponent) {
      return widened_by_share(corners(base, exponent, [](Real x, Real y) { return std::pow(x, y); }));
    };
    Shape shape{power(y_), false, {generously(largest(times(y_, power(plus(y_, {-1, -1})))))}};
    shape.slopes.push_back(generously(
        shape.range.high * std::max(std::fabs(std::log(base.low)), std::fabs(std::log(base.high)))));
    if (operands_.facts.back().gap == 0) shape.condition = largest(y_);
    if (whole && x_.low < 0 && std::fmod(y_.low, 2) != 0)
      shape.range = hull(negated(shape.range), x_.high < 0 ? nothing : shape.range);
    return shape;
  }
  static Range widened_by_share(Range range) { return times(range, {1 - 0x1p-58L, 1 + 0x1p-58L}); }

  Shape of_length() const {
    const std::size_t lanes = operands_.facts.size() / (builtin_.has(fp_models::subtracts) ? 2 : 1);
    Range squares;
    for (std::size_t i = 0; i < lanes; ++i) {
      const Range lane = magnitudes(builtin_.has(fp_models::subtracts)
                                        ? plus(operands_[i].range, negated(operands_[lanes + i].range))
                                        : operands_[i].range);
      squares = plus(squares, times(lane, lane));
    }
    return {outward({std::sqrt(squares.low), std::sqrt(squares.high)}), false,
            std::vector<Real>(operands_.facts.size(), 1), builtin_.has(fp_models::subtracts) ? infinity : 1};
  }

  // It jumps across the negative x axis, and nowhere else.
  Shape of_angle() const {
    const Real half_turn = builtin_.has(fp_models::in_half_turns) ? 1 : up(pi);
    if (y_.low <= 0 && x_.contains(0)) return {{-half_turn, half_turn}, false};
    const Real slope = generously(half_turn / pi / std::max(smallest(x_), smallest(y_)));
    Range range = nothing;
    for (const Real first : {x_.low, x_.high})
      for (const Real second : {y_.low, y_.high}) range = hull(range, at({first, second}));
    return {range, false, {slope, slope}};
  }

  const fp_models::Builtin& builtin_;
  const fp_models::Function& function_;
  const Operands& operands_;
  Type type_;
  Range x_;
  Range y_;
  bool finite_;
};

// Numbers with a relative gap r below 1 have one sign, and their logarithms differ by at most r / (1 - r). A
// difference of logarithms is no less than the relative gap.
Real logarithmic(Real relative) { return relative < 1 ? up(relative / (1 - relative)) : infinity; }

Real relative_gap(const Shape& shape, const Operands& operands) {
  if (shape.nan) return infinity;
  Real most = 0;
  for (const AbstractValue& fact : operands.facts) most = std::max(most, logarithmic(fact.relative));
  Real relative = shape.condition < infinity && most < infinity ? up(shape.condition * most) : infinity;
  if (!shape.rates.empty()) relative = std::min(relative, up(shape.rates[0] * operands[0].gap));
  return relative;
}

}  // namespace

AbstractValue Transfer::exact_function(const ir::Op& op, const Operands& operands, Type type) {
  const fp_models::Builtin& builtin = *fp_models::builtin_of(op);
  const auto product_of = [&](std::size_t a, std::size_t b) {
    return exact_product(operands[a], operands[b], op.args[a] == op.args[b]);
  };
  if (builtin.has(fp_models::crosses)) {
    const unsigned next = (op.lane + 1U) % 3;
    const unsigned last = (op.lane + 2U) % 3;
    return exact_sum(product_of(next, 3 + last), negated(product_of(last, 3 + next)));
  }
  if (builtin.rule == fp_models::Rule::products) {
    const unsigned lanes = fp_models::lanes_of(op);
    AbstractValue total = product_of(0, lanes);
    for (unsigned lane = 1; lane < lanes; ++lane) total = exact_sum(total, product_of(lane, lanes + lane));
    return total;
  }
  if (builtin.rule == fp_models::Rule::mix)
    return exact_sum(operands[0],
                     exact_product(exact_sum(operands[1], negated(operands[0])), operands[2], false));
  if (builtin.has(fp_models::quotient)) return exact_quotient(operands[0], operands[1]);
  if (builtin.curve == Curve::reciprocal) return exact_quotient(constant_fact(Type::i32, 1), operands[0]);
  const Shape shape = Shapes(builtin, operands, type).find();
  AbstractValue result{.range = shape.range, .nan = shape.nan, .digits = -AbstractValue::no_quantum};
  for (std::size_t i = 0; i < operands.facts.size(); ++i) {
    result.zero_sign |= operands[i].zero_sign;
    if (operands[i].gap == 0) continue;
    const Real slope = i < shape.slopes.size() && !std::isnan(shape.slopes[i]) ? shape.slopes[i] : infinity;
    result.gap = std::isinf(slope) || std::isinf(operands[i].gap) ? infinity
                                                                  : up(result.gap + slope * operands[i].gap);
    result.relative = infinity;
  }
  if (result.gap == 0 || shape.nan) return result;
  result.relative = relative_gap(shape, operands);
  // A root is steep at zero, but never moves further than the root of the move.
  if (builtin.curve == Curve::root) result.gap = std::min(result.gap, up(std::sqrt(operands[0].gap)));
  if (builtin.computes == "cbrt")
    result.gap = std::min(result.gap, generously(std::cbrt(4 * operands[0].gap)));
  if (builtin.computes == "log" || builtin.computes == "log2" || builtin.computes == "log10")
    result.gap = std::min(result.gap, generously(monotone.at(builtin.computes).steepness(1)) *
                                          logarithmic(operands[0].relative));
  // Below zero, an exponential falls faster than the gap of its argument can grow: |x| exp(x) <= 1 / e.
  if (const auto row = monotone.find(builtin.computes);
      row != monotone.end() && row->second.is_exponential && operands[0].range.high <= 0)
    result.gap =
        std::min(result.gap, generously(logarithmic(operands[0].relative) / std::numbers::e_v<Real>));
  if (result.relative < 1 && is_finite(result.range))
    result.gap = std::min(result.gap, up(result.relative * largest(result.range)));
  result.zero_sign |= result.gap == 0;
  return result;
}

Real Transfer::error_of_function(ValueId id, const Operands& operands, Range truth) const {
  const Type type = precision_of(id).type;
  const ir::Op& op = kernel_[id];
  return fp_models::allowed_error(type != op.type ? model_.leeway[id].narrowed : model_.envelope(id).accuracy,
                                  {op, type, operands.values(), {outward(truth)}});
}

AbstractValue Transfer::inexact(ValueId id, const Envelope& envelope, const Operands& operands) {
  const ir::Op& op = kernel_[id];
  const Precision precision = precision_of(id);
  const Type type = precision.type;
  const fp_models::Accuracy& accuracy = type != op.type ? model_.leeway[id].narrowed : envelope.accuracy;
  const bool has_formula = model_.definitions[id].has_value();
  AbstractValue result = has_formula ? defined(id, envelope, operands) : exact_function(op, operands, type);
  if (accuracy.is_exact() || fp_models::divides_by_power_of_two(kernel_, id))
    return has_formula ? result : rounded(result, precision);

  const std::vector<fp_models::Values> args = operands.values();
  const auto error_within = [&](Range part) {
    return fp_models::allowed_error(accuracy, {op, type, args, {outward(part)}});
  };
  // A formula is itself only within the bound of the true value.
  const Real error = (has_formula ? 2 : 1) * error_within(result.range);
  if (std::isinf(error) || (result.nan && !accuracy.exact_edges)) {
    result = any_fact(op.type);
    result.lose_gap(op.type);
    return result;
  }
  // An error in ulps is smaller at the small end of a range. Twice the ulp there covers the next power of
  // two.
  const bool in_ulps = accuracy.is_in_ulps() && !has_formula;
  const auto error_at = [&](Real end) {
    return in_ulps ? std::min(error, 2 * error_within({end, end})) : error;
  };
  const Range signs{result.range.low >= 0 ? 0 : -infinity, result.range.high <= 0 ? 0 : infinity};
  if (!is_empty(result.range)) {
    const Real limit = ir::largest_finite(type);
    result.range = {down(std::min(result.range.low, limit) - error_at(result.range.low)),
                    up(std::max(result.range.high, -limit) + error_at(result.range.high))};
    if (result.range.high > limit) result.range.high = infinity;
    if (result.range.low < -limit) result.range.low = -infinity;
  }
  // An error of a few ulps changes no sign, short of a subnormal.
  if (in_ulps && model_.assumes_no_subnormals && accuracy.ulps * ir::ulp_at(type, 1) < 0.25L)
    result.range = meet(result.range, signs);
  // Only the root of zero is near zero, and that is exact.
  if (op.code == ir::Opcode::sqrt && accuracy.exact_edges) result.range = meet(result.range, positive);
  const bool equal_args =
      std::ranges::all_of(operands.facts, [](const AbstractValue& fact) { return fact.gap == 0; });
  const Real own = has_formula && equal_args && !precision.varies ? error : 2 * error;
  const bool normal = model_.assumes_no_subnormals ||
                      smallest(result.range) > std::ldexp(1.0L, ir::format_of(type).min_exponent);
  result.form = form_of(result).plus(noise(own));
  result.gap = up(result.gap + own);
  result.relative = in_ulps && normal && result.relative < 1
                        ? up(result.relative + 4 * std::max(accuracy.ulps, 0.5L) * ir::ulp_at(type, 1))
                        : infinity;
  result.quantum = AbstractValue::no_quantum;
  result.digits = precision.varies ? 64 : ir::format_of(type).precision;
  result.slack = is_finite(result.range) ? ir::ulp_at(type, up(largest(result.range))) / 2 : infinity;
  result.tighten(type);
  return result;
}

}  // namespace cldrift::bounds
