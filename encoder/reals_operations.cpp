// What each operation gives, over the real numbers, if its operands are finite and nothing overflows.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "encoder/reals.h"
#include "fp_models/reciprocals.h"

namespace cldrift::encoder {
namespace {

using fp_models::Curve;
using ir::Opcode;
using ir::Real;
using ir::Type;
using ir::ValueId;

// Far below the largest float.
constexpr Real no_overflow = 0x1p100L;

bool is_widened_truth(const ir::Kernel& kernel, ValueId id) {
  return kernel[id].code == Opcode::zext && kernel[kernel[id].args[0]].type == Type::i1;
}

bool has_formula(const fp_models::Builtin& builtin, const fp_models::Accuracy& accuracy) {
  if (accuracy.is_exact() && (builtin.has(fp_models::multiply_add) || builtin.name == "min" ||
                              builtin.name == "max" || builtin.name == "clamp"))
    return true;
  return accuracy.binding && (accuracy.is_exact() || accuracy.is_in_ulps()) &&
         (builtin.has(fp_models::quotient) || builtin.curve == Curve::root ||
          builtin.curve == Curve::reciprocal_root || builtin.curve == Curve::reciprocal);
}

}  // namespace

class Reals::Operation {
 public:
  Operation(Reals& reals, ValueId id, unsigned run)
      : reals_(reals),
        model_(reals.problem_.model),
        id_(id),
        op_(model_.kernel[id]),
        envelope_(model_.envelope(id)),
        run_(run) {
    const bool narrows = op_.type == Type::f64 && model_.leeway[id].narrows;
    type_ = narrows ? Type::f32 : op_.type;
    accuracy_ = narrows ? model_.leeway[id].narrowed : envelope_.accuracy;
  }

  std::string definition() {
    if (op_.code == Opcode::select) return selection();
    for (std::size_t i = 0; i < op_.args.size(); ++i) args_.push_back(operand(i));
    const std::string result = ir::is_float(op_.type) ? of_float() : of_integer();
    return fmt::format("(=> (and true {}) (and {} (= {} {})))", fmt::join(premises_, " "),
                       reals_.is_finite(id_, run_), reals_.value(id_, run_), result);
  }

 private:
  std::string selection() {
    const auto arm = [&](std::size_t i) {
      return fmt::format("(=> {} (and {} (= {} {})))", reals_.is_finite(op_.args[i], run_),
                         reals_.is_finite(id_, run_), reals_.value(id_, run_),
                         reals_.value(op_.args[i], run_));
    };
    return fmt::format("(ite {} {} {})", reals_.value(op_.args[0], run_), arm(1), arm(2));
  }

  // Some number within so many ulps of this one. No subnormal arises, so that is a share of it.
  std::string near(const std::string& exact, Real ulps, Type type) {
    const Real share = std::ceil(2.01L * ulps * 16) / 16 * ir::ulp_at(type, 1);
    std::string name = reals_.fresh();
    reals_.require(
        "true", fmt::format("(let ((e {0})) (or (<= (* {2} e) {1} (* {3} e)) (>= (* {2} e) {1} (* {3} e))))",
                            exact, name, number(1 - share), number(1 + share)));
    return name;
  }

  std::string rounded(const std::string& exact, Real ulps = 0.5L) {
    if (reals_.is_finite(id_, run_) != "true")
      premises_.push_back(fmt::format("(<= {} {} {})", number(-no_overflow), exact, number(no_overflow)));
    return near(exact, std::max(ulps, op_.rounding == ir::Rounding::nearest ? 0.5L : 1), type_);
  }

  std::string operand(std::size_t i) {
    const ValueId arg = op_.args[i];
    premises_.push_back(reals_.is_finite(arg, run_));
    std::string value = reals_.value(arg, run_);
    const bool may_be_unrounded =
        fp_models::has_operand(envelope_.unrounded, i) ||
        (is_sum(op_.code) && (envelope_.listed || envelope_.unrounded != 0) && model_.leeway[arg].unrounded);
    if (!may_be_unrounded) return value;
    const bool by_reciprocal = fp_models::may_be_fused_by_reciprocal(model_, arg);
    return near(value, by_reciprocal ? fp_models::ulps_by_reciprocal : 0.5L,
                std::min(type_, envelope_.narrowest));
  }

  std::string quotient(const std::string& a, const std::string& b) {
    std::string exact = reals_.fresh();
    premises_.push_back(fmt::format("(distinct {} 0.0)", b));
    reals_.require(premises_.back(), fmt::format("(= (* {} {}) {})", exact, b, a));
    return exact;
  }

  std::string root(const std::string& a) {
    std::string exact = reals_.fresh();
    premises_.push_back(fmt::format("(>= {} 0.0)", a));
    reals_.require(premises_.back(), fmt::format("(and (>= {0} 0.0) (= (* {0} {0}) {1}))", exact, a));
    return exact;
  }

  static std::string extreme(std::string_view order, const std::string& a, const std::string& b) {
    return fmt::format("(ite ({0} {1} {2}) {1} {2})", order, a, b);
  }

  std::string of_builtin(const fp_models::Builtin& builtin) {
    const std::string& a = args_.front();
    const std::string& b = args_.back();
    if (builtin.has(fp_models::multiply_add))
      return rounded(fmt::format("(+ {} {})", rounded(fmt::format("(* {} {})", a, args_[1])), b));
    if (builtin.has(fp_models::quotient)) return rounded(quotient(a, b), accuracy_.ulps);
    if (builtin.curve == Curve::reciprocal) return rounded(quotient("1.0", a), accuracy_.ulps);
    if (builtin.curve == Curve::root) return rounded(root(a), accuracy_.ulps);
    if (builtin.curve == Curve::reciprocal_root) return rounded(quotient("1.0", root(a)), accuracy_.ulps);
    if (args_.size() == 2) return extreme(builtin.name == "min" ? "<" : ">", a, b);
    premises_.push_back(fmt::format("(<= {} {})", args_[1], b));
    return extreme("<", extreme(">", a, args_[1]), b);
  }

  std::string of_float() {
    const std::string& a = args_.front();
    const std::string& b = args_.back();
    switch (op_.code) {
      case Opcode::fadd: return rounded(fmt::format("(+ {} {})", a, b));
      case Opcode::fsub: return rounded(fmt::format("(- {} {})", a, b));
      case Opcode::fmul: return rounded(fmt::format("(* {} {})", a, b));
      case Opcode::fma: return rounded(fmt::format("(+ (* {} {}) {})", a, args_[1], b));
      case Opcode::fneg: return fmt::format("(- {})", a);
      case Opcode::fabs: return extreme(">", a, fmt::format("(- {})", a));
      case Opcode::fmin: return extreme("<", a, b);
      case Opcode::fmax: return extreme(">", a, b);
      case Opcode::fconvert: return op_.type > model_.kernel[op_.args[0]].type ? a : rounded(a);
      default: return of_builtin(*fp_models::builtin_of(op_));
    }
  }

  std::string of_integer() {
    const std::string& a = args_.front();
    const std::string& b = args_.back();
    switch (op_.code) {
      case Opcode::zext: return fmt::format("(ite {} 1.0 0.0)", a);
      case Opcode::bit_and: return fmt::format("(and {} {})", a, b);
      case Opcode::bit_or: return fmt::format("(or {} {})", a, b);
      case Opcode::bit_xor: return fmt::format("(xor {} {})", a, b);
      default: break;
    }
    std::string relations = "(or false";
    for (const auto& [relation, sign] :
         {std::pair(ir::less, "<"), std::pair(ir::equal, "="), std::pair(ir::greater, ">")})
      if ((op_.mask & relation) != 0) relations += fmt::format(" ({} {} {})", sign, a, b);
    return relations + ")";
  }

  Reals& reals_;
  const fp_models::Model& model_;
  ValueId id_;
  const ir::Op& op_;
  fp_models::Envelope envelope_;
  unsigned run_;
  Type type_;
  fp_models::Accuracy accuracy_;
  std::vector<std::string> args_;
  std::vector<std::string> premises_;
};

std::string Reals::definition(ValueId id, unsigned run) { return Operation(*this, id, run).definition(); }

// Whatever is not listed here is free.
bool Reals::has_definition(const fp_models::Model& model, ValueId id) {
  const ir::Kernel& kernel = model.kernel;
  const ir::Op& op = kernel[id];
  const fp_models::Envelope envelope = model.envelope(id);
  const auto is_half = [&](ValueId each) { return kernel[each].type == Type::f16; };
  if (!model.assumes_no_subnormals || envelope.flushes || envelope.regrouped || model.leeway[id].regroups ||
      (envelope.open & ~fp_models::nonfinite & ~fp_models::crossed_limits) != 0 ||
      (envelope.listed && !is_sum(op.code)) || is_half(id) || std::ranges::any_of(op.args, is_half))
    return false;
  if (const fp_models::Builtin* builtin = fp_models::builtin_of(op))
    return has_formula(*builtin, envelope.accuracy) &&
           (!model.leeway[id].narrows || has_formula(*builtin, model.leeway[id].narrowed));
  switch (op.code) {
    case Opcode::phi:
    case Opcode::select: return ir::is_float(op.type) || op.type == Type::i1;
    case Opcode::bit_and:
    case Opcode::bit_or:
    case Opcode::bit_xor: return op.type == Type::i1;
    case Opcode::zext: return is_widened_truth(kernel, id);
    case Opcode::icmp:
      return kernel[op.args[0]].type != Type::i1 && std::ranges::all_of(op.args, [&](ValueId arg) {
               return is_widened_truth(kernel, arg) || kernel.constant(arg).value_or(2) <= 1;
             });
    case Opcode::fcmp: return envelope.unrounded == 0;
    case Opcode::fadd:
    case Opcode::fsub:
    case Opcode::fmul:
    case Opcode::fma:
    case Opcode::fneg:
    case Opcode::fabs:
    case Opcode::fmin:
    case Opcode::fmax:
    case Opcode::fconvert: return !envelope.is_inexact();
    default: return false;
  }
}

}  // namespace cldrift::encoder
