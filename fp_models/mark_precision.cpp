// The precision that a device computes in: doubles that may be floats, half arithmetic, and subnormals.
#include <algorithm>
#include <cmath>
#include <set>

#include "fp_models/marker.h"

namespace cldrift::fp_models {
namespace {

constexpr int max_widened_depth = 6;
constexpr int max_merges = 3;

bool is_basic(Opcode code) { return code == Opcode::fadd || code == Opcode::fsub || code == Opcode::fmul; }

// Whether the result is always one of the operands, a whole number no longer than it, or no float at all.
bool rounds_nothing(const ir::Op& op) {
  if (op.code == Opcode::call) return calls(op, selects);
  return ir::is_exact(op.code) ||
         (op.code == Opcode::classify && (op.mask & ir::normal_class) == ((op.mask & ir::tiny_class) >> 1));
}

// Whether nothing sees a double before it is converted to float, though it may pass a few phis and selects on
// the way.
bool is_narrowed_at_once(const Marker& marker, ValueId id, int merges) {
  return std::ranges::all_of(marker.model.flow.users[id], [&](ValueId user) {
    const ir::Op& op = marker.model.kernel[user];
    if (op.code == Opcode::phi || op.code == Opcode::select)
      return merges > 0 && is_narrowed_at_once(marker, user, merges - 1);
    return op.code == Opcode::fconvert && op.type == Type::f32 && op.default_rounding;
  });
}

// Whether a double operation can give another result when doubles are floats, if its operands are the same.
bool starts_difference(const Marker& marker, ValueId id) {
  const ir::Kernel& kernel = marker.model.kernel;
  const ir::Op& op = kernel[id];
  const bool long_constant = std::ranges::any_of(marker.model.flow.sources[id], [&](ValueId source) {
    const std::optional<Bits> bits =
        marker.type(source) == Type::f64 ? kernel.constant(source) : std::nullopt;
    return bits && !ir::is_nan(Type::f64, *bits) &&
           static_cast<float>(ir::as_double(*bits)) != ir::as_double(*bits);
  });
  if (long_constant) return true;
  if (!ir::is_float_arithmetic(op.code) || op.code == Opcode::fconvert || rounds_nothing(op)) return false;
  if (op.code == Opcode::int_to_float) return ir::width_of(marker.type(op.args[0])) > 16;
  // Half of a float is a float, so both types give the same number. Twice a float may overflow in one alone.
  if (only_scales_down(marker, id)) return false;
  // Rounding one sum or product of floats to double, and then to float, is rounding it to float.
  return !(is_basic(op.code) || divides_by_power_of_two(kernel, id)) ||
         !is_narrowed_at_once(marker, id, max_merges);
}

void mark_fp64(Marker& marker) {
  Choice choice{Freedom::fp64, {.narrows = true}};
  bool needed = false;
  for (const ValueId id : marker.ops) {
    if (!marker.involves(id, Type::f64)) continue;
    needed = true;
    if (starts_difference(marker, id)) choice.ops.push_back(id);
  }
  choice.alternatives.push_back(
      {.effect = "done in float, on a device without doubles", .behaviour = {narrows}});
  if (needed) marker.model.choices.add(std::move(choice));
}

// A table whose numbers are worked out from double literals holds others on a device without doubles.
void mark_folded_table(Marker& marker, ValueId id) {
  if (marker.code(id) != Opcode::load && marker.code(id) != Opcode::atomic) return;
  if (std::ranges::any_of(marker.model.flow.targets[marker.op(id).args[0]], [&](ir::ObjectId object) {
        return marker.model.kernel.objects[object].folds_otherwise;
      }))
    marker.add(id, Freedom::fp64, {.open = always});
}

// Unsafe math lets a compiler drop a conversion to a narrower type together with the one back.
void mark_round_trip(Marker& marker, ValueId id) {
  const ir::Op op = marker.op(id);
  if (op.code != Opcode::fconvert || op.type <= marker.type(op.args[0]) || !marker.latitude.relaxed) return;
  std::set<ValueId> seen;
  for (std::vector<ValueId> work{op.args[0]}; !work.empty();) {
    const ValueId at = work.back();
    work.pop_back();
    if (!seen.insert(at).second) continue;
    const ir::Op& source = marker.model.kernel[at];
    if (source.code == Opcode::fconvert && source.type < marker.type(source.args[0]) && !source.internal) {
      marker.add(id, Freedom::reassociation, {.open = always});
      return;
    }
    if (source.code == Opcode::load)
      for (const ValueId write : ir::writes_seen_by(marker.model.kernel, marker.model.flow, at))
        work.push_back(marker.op(write).args[1]);
    else if (source.code == Opcode::phi || source.code == Opcode::select || ir::is_exact(source.code))
      std::ranges::copy_if(marker.model.flow.sources[at], std::back_inserter(work),
                           [&](ValueId each) { return ir::is_float(marker.type(each)); });
  }
}

ValueId widened(Marker& marker, Writer& write, ValueId id, int depth) {
  ir::Op op = marker.op(id);
  if (depth == 0 || !(is_basic(op.code) || op.code == Opcode::fneg)) return write.convert(id, Type::f32);
  for (ValueId& arg : op.args) arg = widened(marker, write, arg, depth - 1);
  return write.apply(op.code, op.args);
}

// Whether the result is rounded to half in the device's own mode. An inexact operation's accuracy covers
// both.
bool rounds_to_half(const Marker& marker, ValueId id) {
  const ir::Op& op = marker.model.kernel[id];
  if (op.type != Type::f16 || !ir::is_float_arithmetic(op.code) || !op.default_rounding) return false;
  if (rounds_nothing(op) || calls(op, representable) || calls(op, multiply_add)) return false;
  const Builtin* builtin = builtin_of(op);
  return builtin == nullptr || builtin->rule == Rule::exact ||
         divides_by_power_of_two(marker.model.kernel, id);
}

// A device has one rounding mode for halves (OpenCL C, "Rounding Modes"), and a compiler widens where it
// likes.
void mark_half(Marker& marker) {
  Choice mode{Freedom::half, {.truncates = true}};
  std::ranges::copy_if(marker.ops, std::back_inserter(mode.ops),
                       [&](ValueId id) { return rounds_to_half(marker, id); });
  for (const ValueId id : mode.ops) {
    if (!is_basic(marker.code(id)) ||
        std::ranges::none_of(marker.op(id).args, [&](ValueId arg) { return is_basic(marker.code(arg)); }))
      continue;
    Writer write(marker, id);
    marker.add(id, Freedom::half, {.truncates = true},
               {{"done in float",
                 write.finish(write.convert(widened(marker, write, id, max_widened_depth), Type::f16))}});
  }
  mode.alternatives.push_back({.effect = "rounded toward zero", .behaviour = {truncates}});
  if (!mode.ops.empty()) marker.model.choices.add(std::move(mode));
}

// Any arithmetic may flush, comparisons and conversions included; loads, stores and bit casts do not.
void mark_subnormals(Marker& marker, ValueId id) {
  const ir::Op op = marker.op(id);
  // vstore_half keeps a subnormal half, but a directed rounding shows whether its operand was flushed.
  if (op.internal && op.code == Opcode::fconvert &&
      (op.rounding == ir::Rounding::up || op.rounding == ir::Rounding::down) &&
      marker.latitude.flushes(marker.type(op.args[0])))
    marker.add(id, Freedom::subnormals, {.flushes = true});
  if (!ir::is_float_arithmetic(op.code) || op.internal || op.code == Opcode::int_to_float) return;
  if (const Builtin* builtin = builtin_of(op); builtin != nullptr && builtin->portable != nullptr &&
                                               builtin->portable->flushes_floats && op.type == Type::f32)
    return;
  const auto flushable = [&](Type type) { return ir::is_float(type) && marker.latitude.flushes(type); };
  const Type operand = marker.type(op.args[0]);
  // A conversion between double and float flushes its float side, which is all that the quirk can then meet.
  if (flushable(operand) || flushable(op.type))
    marker.add(id, Freedom::subnormals, {.flushes = true},
               {{.effect = "done with subnormals flushed to zero", .behaviour = {flushes}}});
  else if (marker.latitude.has(Freedom::fp64) &&
           marker.latitude.flushes(Type::f32))  // its doubles may be floats
    marker.add(id, Freedom::subnormals, {.flushes = true});
}

}  // namespace

bool only_scales_down(const Marker& marker, ValueId id) {
  const ir::Kernel& kernel = marker.model.kernel;
  const ir::Op& op = kernel[id];
  const auto is_scale = [&](ValueId factor, bool divides) {
    int exponent = 0;
    const double value = std::fabs(ir::float_value(op.type, kernel.constant(factor).value_or(0)));
    return std::frexp(value, &exponent) == 0.5 && (divides ? value >= 1 : value <= 1) &&
           std::abs(exponent) < 64;
  };
  if (!marker.latitude.assumes_no_subnormals || op.type == Type::f16 || marker.latitude.regroups(op))
    return false;
  if (calls(op, scales)) {
    const std::optional<Bits> power = kernel.constant(op.args[1]);
    return power && ir::Scalar{marker.type(op.args[1]), true}.value(*power) <= 0;
  }
  if (op.code == Opcode::fdiv) return divides_by_power_of_two(kernel, id) && is_scale(op.args[1], true);
  return op.code == Opcode::fmul && (is_scale(op.args[0], false) || is_scale(op.args[1], false));
}

void note_precision(Marker& marker, ValueId id) {
  Leeway& leeway = marker.model.leeway[id];
  leeway.truncates = marker.latitude.has(Freedom::half) && marker.involves(id, Type::f16);
  leeway.narrows = marker.latitude.has(Freedom::fp64) && marker.involves(id, Type::f64);
  if (!leeway.narrows) return;
  // Double has the looser bound for some functions, and for some it has none.
  const Accuracy wide = accuracy_of(marker.model.kernel[id], Type::f64, marker.latitude);
  leeway.narrowed = accuracy_of(marker.model.kernel[id], Type::f32, marker.latitude);
  leeway.narrowed.open |= wide.open;
  leeway.narrowed.binding &= wide.binding;
}

void mark_precision(Marker& marker) {
  if (marker.latitude.has(Freedom::fp64)) {
    mark_fp64(marker);
    for (const ValueId id : marker.ops) mark_folded_table(marker, id);
  }
  if (marker.latitude.has(Freedom::half)) mark_half(marker);
  for (const ValueId id : marker.ops) {
    mark_round_trip(marker, id);
    mark_subnormals(marker, id);
  }
}

}  // namespace cldrift::fp_models
