#include "fp_models/envelope.h"

#include <algorithm>
#include <vector>

namespace cldrift::fp_models {
namespace {

bool are_alike(Type type, Bits a, Bits b) {
  return a == b || (ir::is_float(type) && ir::is_nan(type, a) && ir::is_nan(type, b));
}

// The result against what the operation gives for exactly these operands.
bool admits_for(const Envelope& envelope, const Operation& operation, std::span<const Bits> args,
                Bits result) {
  if (envelope.is_inexact() && is_accurate(operation, args, result)) return true;
  const Type type = operation.op->type;
  const Bits written = evaluate(operation, args);
  if (are_alike(type, written, result)) return true;
  if (ir::is_float(type) && ir::is_zero(type, result)) {
    // A result that rounds up to the least normal number may flush too.
    const Bits size = ir::magnitude_bits(type, written);
    if ((envelope.either_zero && size == 0) || (envelope.flushes && size <= ir::min_normal_bits(type)))
      return true;
  }
  if (envelope.open == never) return false;
  std::vector<Values> values;
  values.reserve(args.size());
  for (std::size_t i = 0; i < args.size(); ++i)
    values.push_back(Values::of(ir::Scalar{operation.type_of(i), true}.value(args[i])));
  return may_hold(envelope.open,
                  {*operation.op, type, values, Values::of(ir::Scalar{type, true}.value(written))});
}

// Tries each operand from `first` on as it is, and as either zero where the envelope allows that.
bool admits_from(std::size_t first, const Envelope& envelope, const Operation& operation,
                 std::vector<Bits> args, Bits result) {
  if (first == args.size()) return admits_for(envelope, operation, args, result);
  if (admits_from(first + 1, envelope, operation, args, result)) return true;
  const Type type = operation.type_of(first);
  if (!ir::is_float(type) || !((envelope.flushes && ir::is_subnormal(type, args[first])) ||
                               (envelope.either_zero && ir::is_zero(type, args[first]))))
    return false;
  return std::ranges::any_of(std::array{Bits{0}, ir::sign_bit(type)}, [&](Bits zero) {
    args[first] = zero;
    return admits_from(first + 1, envelope, operation, args, result);
  });
}

}  // namespace

bool Envelope::moves_only_zeros() const {
  return !is_inexact() && open == never && !flushes && !truncates && !narrows && !listed && unrounded == 0 &&
         !regrouped;
}

void Envelope::include(const Envelope& other) {
  if (other.is_inexact()) accuracy = other.accuracy;
  open |= other.open;
  flushes |= other.flushes;
  either_zero |= other.either_zero;
  truncates |= other.truncates;
  narrows |= other.narrows;
  listed |= other.listed;
  unrounded |= other.unrounded;
  narrowest = std::min(narrowest, other.narrowest);
  regrouped |= other.regrouped;
}

bool admits(const Envelope& envelope, const Operation& operation, std::span<const Bits> args, Bits result) {
  if (envelope.is_any() || envelope.listed || envelope.unrounded != 0 || envelope.regrouped) return true;
  const auto admits_with = [&](std::uint16_t quirks) {
    Operation judged = operation;
    judged.accuracy = envelope.accuracy;
    judged.behaviour.quirks |= quirks;
    return envelope.flushes || envelope.either_zero
               ? admits_from(0, envelope, judged, {args.begin(), args.end()}, result)
               : admits_for(envelope, judged, args, result);
  };
  return admits_with(0) || (envelope.truncates && admits_with(truncates)) ||
         (envelope.narrows && admits_with(narrows));
}

}  // namespace cldrift::fp_models
