// Floating-point operations.
#include "fp_models/arithmetic.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "fp_models/measured.h"

namespace cldrift::fp_models {
namespace {

using ir::Opcode;
using ir::Rounding;

constexpr std::size_t max_args = 32;

// One evaluation, after narrowing and flushing have been applied to its operands.
class Evaluation {
 public:
  Evaluation(const Operation& operation, std::span<const Bits> args)
      : operation_(operation),
        op_(*operation.op),
        how_(operation.behaviour),
        count_(args.size()),
        type_(seen(op_.type)),
        operand_(seen(operation.first)) {
    for (std::size_t i = 0; i < count_; ++i) {
      const Type declared = operation.type_of(i);
      const Type type = seen(declared);
      Bits bits = type != declared ? ir::round_to(type, ir::as_double(args[i])) : args[i];
      if (ir::is_float(type) && how_.has(flushes) && ir::is_subnormal(type, bits)) bits &= ir::sign_bit(type);
      values_[i] = ir::Scalar{type, op_.is_signed || op_.code == Opcode::call}.value(bits);
      finite_ &= std::isfinite(values_[i]);
      bits_[i] = bits;
    }
  }

  Bits result() const {
    Bits bits = compute();
    if (!ir::is_float(type_)) return bits;
    if (how_.has(flushes) && ir::is_subnormal(type_, bits)) bits &= ir::sign_bit(type_);
    if (how_.has(drops_zero_sign) && ir::is_zero(type_, bits)) bits = 0;
    if (how_.has(assumes_finite) && !(finite_ && ir::is_finite(type_, bits))) bits = ir::nan_bits(type_);
    return type_ != op_.type ? ir::round_to(op_.type, ir::as_float(bits)) : bits;
  }

  bool is_accurate(Bits result) const {
    if (type_ != op_.type) result = ir::round_to(type_, ir::as_double(result));
    const Reference truth = true_value();
    if (result == truth.rounded || (ir::is_nan(type_, result) && ir::is_nan(type_, truth.rounded)))
      return true;
    if (is_edge_case(truth) && !has_underflowed(truth) && operation_.accuracy.exact_edges) return false;
    const Real limit = error_limit(operation_.accuracy, truth);
    // An infinity stands for the first value past the largest.
    const Real past = ir::largest_finite(type_) + ir::ulp_at(type_, ir::infinity);
    const Real value = std::clamp<Real>(ir::float_value(type_, result), -past, past);
    return std::isinf(limit) || std::fabs(value - std::clamp(truth.value, -2 * past, 2 * past)) <= limit;
  }

 private:
  Type seen(Type type) const { return type == Type::f64 && how_.has(narrows) ? Type::f32 : type; }
  Bits rounded(Real value) const {
    return ir::round_to(type_, value, how_.has(truncates) ? Rounding::toward_zero : op_.rounding);
  }
  Reference true_value() const {
    return reference(*operation_.function, {{values_.data(), count_}, operand_, op_.lane}, type_);
  }

  // Sums, products and quotients are rounded once. Those of floats and halves go through a wider type
  // harmlessly.
  template <class Arithmetic>
  Bits basic(Arithmetic arithmetic) const {
    if (type_ == Type::f64) return rounded(arithmetic(ir::as_double(bits_[0]), ir::as_double(bits_[1])));
    return rounded(arithmetic(values_[0], values_[1]));
  }

  Bits fused() const {
    if (type_ == Type::f64)
      return rounded(std::fma(ir::as_double(bits_[0]), ir::as_double(bits_[1]), ir::as_double(bits_[2])));
    if (type_ == Type::f32)
      return rounded(std::fma(ir::as_float(bits_[0]), ir::as_float(bits_[1]), ir::as_float(bits_[2])));
    return rounded(values_[0] * values_[1] +
                   values_[2]);  // exact in 64 bits, unless it overflows a half anyway
  }

  Bits extreme() const {
    if (std::isunordered(values_[0], values_[1])) return bits_[std::isnan(values_[0]) ? 1 : 0];
    const bool below = values_[0] == values_[1] ? std::signbit(values_[0]) != how_.has(swaps_zeros)
                                                : values_[0] < values_[1];
    return bits_[below == (op_.code == Opcode::fmin) ? 0 : 1];
  }

  Bits compared() const {
    std::uint8_t relation =
        values_[0] == values_[1] ? ir::equal : (values_[0] < values_[1] ? ir::less : ir::greater);
    if (std::isunordered(values_[0], values_[1]))
      relation = how_.has(assumes_finite) ? ir::equal : ir::unordered;
    return (op_.mask & relation) != 0 ? 1 : 0;
  }

  Bits classified() const {
    std::uint8_t kind = ir::is_zero(operand_, bits_[0]) || ir::is_subnormal(operand_, bits_[0])
                            ? ir::tiny_class
                            : ir::normal_class;
    if (!finite_ && !how_.has(assumes_finite))
      kind = std::isnan(values_[0]) ? ir::nan_class : ir::infinite_class;
    return (op_.mask & kind) != 0 ? 1 : 0;
  }

  // x86 converts to a signed 32- or 64-bit integer, gives its lowest value on failure, and keeps the low
  // bits.
  Bits to_integer() const {
    const ir::Scalar target{type_, op_.is_signed};
    const Real whole = ir::round_to_whole(values_[0], op_.rounding);
    if (!how_.has(wraps) || ir::Range{target.lowest(), target.highest()}.contains(whole))
      return target.bits(whole);
    const ir::Scalar via{ir::width_of(type_) + (op_.is_signed ? 0 : 1) > 32 ? Type::i64 : Type::i32, true};
    return via.bits(ir::Range{via.lowest(), via.highest()}.contains(whole) ? whole : via.lowest()) &
           ir::mask_of(type_);
  }

  bool has(Trait trait) const { return operation_.builtin->has(trait); }

  // Covers every result that C99's Annex F or OpenCL prescribes, and a few that they do not.
  bool is_edge_case(const Reference& truth) const {
    if (has(polynomial) || has(plateau)) return false;
    if (has(normalises) && std::isnormal(truth.value)) return false;
    if (!finite_ || std::isinf(truth.value) || std::isnan(truth.value) || truth.value == 0) return true;
    return lanes_of(op_) == 1 &&
           (values_[0] == 0 || values_[count_ - 1] == 0 || (has(power) && values_[0] == 1));
  }

  // "Returns 1.0 if x >= edge1". Proofs still allow the table's error there, since the formula divides.
  bool is_on_plateau() const { return has(plateau) && values_[0] < values_[1] && values_[2] >= values_[1]; }

  // The reference has only run out of range.
  bool has_underflowed(const Reference& truth) const {
    return truth.value == 0 && finite_ && values_[0] != 0 && has(underflows);
  }

  Real error_limit(const Accuracy& accuracy, const Reference& truth) const {
    std::array<Values, max_args> args;
    for (std::size_t i = 0; i < count_; ++i) args[i] = Values::of(values_[i]);
    // normalize goes on with ones in the place of infinities, and so with its usual error.
    if (!(finite_ || has(normalises)) || std::isnan(truth.value)) return ir::infinity;
    return allowed_error(accuracy, {op_, type_, {args.data(), count_}, Values::of(truth.value)});
  }

  // Walks away from the correctly rounded result while that stays inside the bound, finite, and of the same
  // sign.
  Bits nudged(const Reference& truth) const {
    if (is_edge_case(truth) || is_on_plateau() || !ir::is_finite(type_, truth.rounded) ||
        ir::is_zero(type_, truth.rounded))
      return truth.rounded;
    const Real ulp = ir::ulp_at(type_, truth.value);
    const Real limit = error_limit(operation_.accuracy.promised(), truth);
    const Real reach = (std::isinf(limit) ? measured_ulps(*operation_.builtin) * ulp : limit) -
                       ulp / 256;  // the margin covers `truth.value`'s own error
    const int direction = how_.ulps > 0 ? 1 : -1;
    Bits bits = ir::from_rank(type_, ir::rank_of(type_, truth.rounded) + how_.ulps);
    if (std::abs(how_.ulps) == Behaviour::farthest)
      bits =
          ir::round_to(type_, truth.value + direction * reach, direction > 0 ? Rounding::down : Rounding::up);
    const Real value = ir::float_value(type_, bits);
    return std::fabs(value - truth.value) <= reach && value * truth.value > 0 ? bits : truth.rounded;
  }

  // The sine unit of a GPU: the argument is scaled to turns in float, and the result has 22 fractional bits.
  Bits through_fixed_point() const {
    const Real turn = 2 * std::numbers::pi_v<Real>;
    const float turns = static_cast<float>(values_[0]) * static_cast<float>(1 / turn);
    const Real angle = static_cast<double>((turns - std::rint(turns)) * turn);
    const Reference truth = reference(*operation_.function, {{&angle, 1}, operand_}, Type::f64);
    return rounded(std::ldexp(std::rint(std::ldexp(truth.value, 22)), -22));
  }

  template <class Number>
  Bits by_library(math::Evaluate<Number>& evaluate) const {
    std::array<Number, max_args> args{};
    for (std::size_t i = 0; i < count_; ++i) args[i] = static_cast<Number>(values_[i]);
    return ir::round_to(type_, evaluate(args.data(), static_cast<int>(count_), op_.lane));
  }

  Bits approximated() const {
    if (const math::Function* portable = operation_.builtin->portable)
      return type_ == Type::f64 ? by_library(*portable->of_doubles) : by_library(*portable->of_floats);
    if (how_.has(fixes_point))
      if (const Bits fixed = through_fixed_point(); !operation_.accuracy.stated || is_accurate(fixed))
        return fixed;
    const Reference truth = true_value();
    if (how_.ulps != 0) return nudged(truth);
    return how_.has(truncates) ? rounded(truth.value) : truth.rounded;
  }

  Bits compute() const {
    const Bits sign = ir::sign_bit(type_);
    switch (op_.code) {
      case Opcode::fadd: return basic(std::plus());
      case Opcode::fsub: return basic(std::minus());
      case Opcode::fmul: return basic(std::multiplies());
      case Opcode::fdiv: return how_.ulps != 0 ? approximated() : basic(std::divides());
      case Opcode::fma: return fused();
      case Opcode::fneg: return bits_[0] ^ sign;
      case Opcode::fabs: return bits_[0] & ~sign;
      case Opcode::copysign: {
        const bool forced = how_.has(negates_nan) && std::isnan(values_[1]);
        return (bits_[0] & ~sign) | ((forced ? ~bits_[1] : bits_[1]) & sign);
      }
      case Opcode::fmin:
      case Opcode::fmax: return extreme();
      case Opcode::fround: return ir::round_to(type_, ir::round_to_whole(values_[0], op_.rounding));
      case Opcode::fcmp: return compared();
      case Opcode::classify: return classified();
      case Opcode::fconvert:
      case Opcode::int_to_float: return rounded(values_[0]);
      case Opcode::float_to_int: return to_integer();
      default: return approximated();
    }
  }

  const Operation& operation_;
  const ir::Op& op_;
  Behaviour how_;
  std::size_t count_;
  Type type_;
  Type operand_;
  bool finite_ = true;
  std::array<Bits, max_args> bits_;
  std::array<Real, max_args> values_;
};

constexpr ir::Format half_format = ir::format_of(Type::f16);
constexpr ir::Format double_format = ir::format_of(Type::f64);
constexpr int bits_beyond_half = double_format.precision - half_format.precision;
constexpr Bits bias_beyond_half =
    (double_format.max_exponent - half_format.max_exponent) * ir::min_normal_bits(Type::f16);

// Of a float or a half that is normal or zero. Any other gives NaN.
double ordinary_value(Type type, Bits bits) {
  const Bits magnitude = ir::magnitude_bits(type, bits);
  if (ir::is_subnormal(type, bits) || !ir::is_finite(type, bits)) return std::nan("");
  if (type == Type::f32) return ir::as_float(bits);
  const double size = magnitude == 0 ? 0 : ir::as_double((magnitude + bias_beyond_half) << bits_beyond_half);
  return magnitude == bits ? size : -size;
}

// The nearest float or half, or the next half toward zero, if that is normal or the value is zero.
std::optional<Bits> ordinary_bits(Type type, double value, bool truncated) {
  const Bits sign = std::signbit(value) ? ir::sign_bit(type) : 0;
  if (value == 0) return sign;
  if (type == Type::f32) {
    const auto rounded = static_cast<float>(value);
    return std::isnormal(rounded) ? std::optional(ir::bits_of(rounded)) : std::nullopt;
  }
  if (!(std::fabs(value) >= 0x1p-14 && std::fabs(value) <= 65504)) return std::nullopt;
  const Bits bits = ir::bits_of(std::fabs(value));
  const Bits to_even = (Bits{1} << (bits_beyond_half - 1)) - 1 + (bits >> bits_beyond_half & 1);
  return sign | (((bits + (truncated ? 0 : to_even)) >> bits_beyond_half) - bias_beyond_half);
}

// Quirks about subnormals, NaN and Inf change nothing in arithmetic that meets none of those. A sum, product
// or quotient of floats or halves goes through a double harmlessly, and so does an `fma` that is exact there.
std::optional<Bits> among_ordinary_values(const Operation& operation, std::span<const Bits> args) {
  const ir::Op& op = *operation.op;
  const Behaviour how = operation.behaviour;
  const auto is_narrow = [](Type type) { return type == Type::f32 || type == Type::f16; };
  const bool converts = op.code == Opcode::int_to_float && operation.first <= Type::i32;
  if (!is_narrow(op.type) || !(is_narrow(operation.first) || converts) || how.ulps != 0 ||
      (how.has(truncates) && op.type != Type::f16) || op.rounding != Rounding::nearest)
    return std::nullopt;
  const auto arg = [&](std::size_t index) { return ordinary_value(operation.first, args[index]); };
  double value = 0;
  switch (op.code) {
    case Opcode::int_to_float:
      value = static_cast<double>(op.is_signed ? ir::signed_value(operation.first, args[0])
                                               : static_cast<std::int64_t>(args[0]));
      break;
    case Opcode::fconvert: value = arg(0); break;
    case Opcode::fadd: value = arg(0) + arg(1); break;
    case Opcode::fsub: value = arg(0) - arg(1); break;
    case Opcode::fmul: value = arg(0) * arg(1); break;
    case Opcode::fdiv: value = arg(0) / arg(1); break;
    case Opcode::fma: {
      const double product = arg(0) * arg(1);
      const double addend = arg(2);
      value = product + addend;
      if (value - product != addend || value - addend != product) return std::nullopt;
      break;
    }
    default: return std::nullopt;
  }
  return value == 0 && how.has(drops_zero_sign) ? 0 : ordinary_bits(op.type, value, how.has(truncates));
}

// The usual cases of what image kernels do most, without the way through long doubles.
std::optional<Bits> by_shortcut(const Operation& operation, std::span<const Bits> args) {
  const ir::Op& op = *operation.op;
  if (args.empty() || operation.first != Type::f32) return std::nullopt;
  const float x = ir::as_float(args[0]);
  if (!(std::fabs(x) < 0x1p31F)) return std::nullopt;
  switch (op.code) {
    case Opcode::fmin:
    case Opcode::fmax:
      if (!std::islessgreater(x, ir::as_float(args[1]))) return std::nullopt;
      return args[(x < ir::as_float(args[1])) == (op.code == Opcode::fmin) ? 0 : 1];
    case Opcode::fround:
      if (op.rounding != Rounding::down && op.rounding != Rounding::up) return std::nullopt;
      return ir::bits_of(op.rounding == Rounding::down ? std::floor(x) : std::ceil(x));
    case Opcode::float_to_int:
      if (op.type != Type::i32 || !op.is_signed || op.rounding != Rounding::toward_zero) return std::nullopt;
      return static_cast<std::uint32_t>(static_cast<std::int32_t>(x));
    default: return std::nullopt;
  }
}

}  // namespace

Operation::Operation(const ir::Kernel& kernel, ir::ValueId id, const Accuracy& limit)
    : op(&kernel[id]), builtin(builtin_of(*op)), accuracy(limit) {
  if (!op->args.empty()) {
    first = kernel[op->args.front()].type;
    last = kernel[op->args.back()].type;
  }
  if (builtin != nullptr) function = &function_of(*builtin);
}

Bits evaluate(const Operation& operation, std::span<const Bits> args) {
  const ir::Op& op = *operation.op;
  if (const std::optional<Bits> bits = among_ordinary_values(operation, args)) return *bits;
  if (const std::optional<Bits> bits =
          operation.behaviour.is_ieee() ? by_shortcut(operation, args) : std::nullopt)
    return *bits;
  if (ir::is_float_arithmetic(op.code)) return Evaluation(operation, args).result();
  if (op.code == Opcode::bitcast && operation.behaviour.has(negates_nan) &&
      ir::is_nan(operation.first, args[0]))
    return args[0] ^ ir::sign_bit(op.type);
  return evaluate_integer(op, operation.first, args);
}

bool is_accurate(const Operation& operation, std::span<const Bits> args, Bits result) {
  return Evaluation(operation, args).is_accurate(result);
}

}  // namespace cldrift::fp_models
