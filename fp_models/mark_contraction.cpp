// Contraction: any product that feeds a sum may be fused into it, separately for each use.
#include <algorithm>
#include <cmath>
#include <map>

#include "fp_models/marker.h"

namespace cldrift::fp_models {
namespace {

// A value as `left * right` before rounding.
struct Product {
  ValueId left;
  ValueId right;
  ValueId blamed;
  bool negated = false;
  bool needs_narrow = false;
  bool is_widened = false;  // it is of a narrower type than the sum
};

class Contraction {
 public:
  explicit Contraction(Marker& marker) : marker_(marker), kernel_(marker.model.kernel) {}

  void mark(ValueId id) {
    const ir::Op sum = marker_.op(id);
    std::vector<Alternative> alternatives;
    bool fusable = false;
    bool all_listed = true;
    for (const unsigned side : {0U, 1U}) {
      if (!carries_product(sum.args[side])) continue;
      fusable = true;
      const std::optional<Product> product = product_of(sum.args[side]);
      all_listed &= product && is_only_form(sum.args[side]);
      if (product) alternatives.push_back(fused(id, side, *product));
    }
    if (fusable) add(id, all_listed ? Envelope::listed : Envelope::unrounded, std::move(alternatives));
  }

  // With a factor of one, `fma` and `mad` are sums too.
  void mark_fused(ValueId id) {
    const ir::Op op = marker_.op(id);
    const Origins& origins = marker_.origins;
    if (std::ranges::any_of(op.args, [&](ValueId arg) { return carries_product(arg); }) &&
        (origins.may_be_literal(op.args[0], 1) || origins.may_be_literal(op.args[1], 1)))
      add(id, Envelope::unrounded, {});
  }

  // The operand through which an operation may pass a product on.
  std::optional<ValueId> relayed(ValueId id) const {
    for (const ValueId operand : marker_.origins.relayed_by(id))
      if (carries_product(operand)) return operand;
    return std::nullopt;
  }

 private:
  void add(ValueId id, Envelope envelope, std::vector<Alternative> alternatives) {
    Choice& choice = marker_.add(id, Freedom::contraction, envelope, std::move(alternatives));
    for (const Type type : {Type::f32, Type::f16}) {
      const auto is_narrow = [&](ValueId origin) {
        return marker_.type(origin) == type && is_product(origin);
      };
      if (type < marker_.type(id) &&
          std::ranges::any_of(
              kernel_[id].args,
              [&](ValueId arg) {
                return marker_.origins.first(arg, is_narrow, barren_of_[type]).has_value();
              }))
        choice.narrowest = type;
    }
  }

  // Halving, and the like, cannot overflow. If no subnormal arises it is exact, so fusing it changes nothing.
  bool only_scales_down(ValueId id) const {
    const ir::Op& op = kernel_[id];
    const auto is_scale = [&](ValueId factor, bool divides) {
      int exponent = 0;
      const double value = std::fabs(ir::float_value(op.type, kernel_.constant(factor).value_or(0)));
      return std::frexp(value, &exponent) == 0.5 && (divides ? value >= 1 : value <= 1) &&
             std::abs(exponent) < 64;
    };
    if (!marker_.latitude.assumes_no_subnormals || op.type == Type::f16 || marker_.latitude.regroups(op))
      return false;
    if (op.code == Opcode::fdiv) return divides_by_power_of_two(kernel_, id) && is_scale(op.args[1], true);
    return op.code == Opcode::fmul && (is_scale(op.args[0], false) || is_scale(op.args[1], false));
  }

  // An inexact division may be a product with the reciprocal.
  bool is_product(ValueId id) const {
    const ir::Op& op = kernel_[id];
    if (!marker_.latitude.contracts(op) || only_scales_down(id)) return false;
    if (op.code != Opcode::fdiv) return op.code == Opcode::fmul;
    const Type type = op.type == Type::f64 && marker_.latitude.has(Freedom::fp64) ? Type::f32 : op.type;
    return divides_by_power_of_two(kernel_, id) ||
           (marker_.latitude.has(Freedom::division) &&
            accuracy_of(op, type, marker_.latitude).rule != Rule::exact);
  }

  std::optional<ValueId> first_product(ValueId id) const {
    return marker_.origins.first(id, [&](ValueId origin) { return is_product(origin); }, barren_);
  }
  bool carries_product(ValueId id) const { return first_product(id).has_value(); }

  // Whether fusing this operand can mean nothing but the one formula.
  bool is_only_form(ValueId id) const {
    const ir::Op& op = kernel_[id];
    if (op.code == Opcode::fneg) return is_only_form(op.args[0]);
    return (op.code == Opcode::fmul || divides_by_power_of_two(kernel_, id)) && !relayed(id);
  }

  std::optional<Product> product_of(ValueId id) {
    if (const auto known = products_.find(id); known != products_.end()) return known->second;
    const ir::Op op = marker_.op(id);
    const std::optional<ValueId> blamed = first_product(id);
    std::optional<Product> product;
    if (!blamed) return products_[id] = product;
    if (is_product(id))
      product = op.code == Opcode::fmul ? Product{op.args[0], op.args[1], id} : reciprocal_product(id);
    if (const std::optional<Product> inner = relayed_product(id)) product = inner;
    if (op.code == Opcode::fneg) product = negated_if(true, product_of(op.args[0]));
    if (op.code == Opcode::fconvert) product = converted_product(id);
    if (op.code == Opcode::select) product = selected_product(id, *blamed);
    if (op.code == Opcode::phi) product = merged_product(id, *blamed);
    return products_[id] = product;
  }

  static std::optional<Product> negated_if(bool negates, std::optional<Product> product) {
    if (product) product->negated ^= negates;
    return product;
  }

  // Times one and over one, where the one is a literal.
  std::optional<Product> relayed_product(ValueId id) {
    const ir::Op op = marker_.op(id);
    const std::optional<ValueId> operand = relayed(id);
    if (!operand || (op.code != Opcode::fmul && op.code != Opcode::fdiv)) return std::nullopt;
    const std::optional<Bits> one = kernel_.constant(op.args[op.args[0] == operand ? 1 : 0]);
    return one ? negated_if(ir::float_value(op.type, *one) < 0, product_of(*operand)) : std::nullopt;
  }

  std::optional<Product> converted_product(ValueId id) {
    const ValueId operand = marker_.op(id).args[0];
    std::optional<Product> product = product_of(operand);
    if (!product) return product;
    const Type own = marker_.type(product->left);
    if (marker_.latitude.has(Freedom::fp64) && marker_.involves(id, Type::f64))
      product->needs_narrow = true;
    else if (own > marker_.type(id))
      return std::nullopt;
    product->is_widened = own < marker_.type(id) && (own == Type::f16 || !product->needs_narrow);
    return product;
  }

  // Only a constant's reciprocal is known to be a normal number, which keeps the product inside the envelope.
  std::optional<Product> reciprocal_product(ValueId id) {
    const ir::Op op = marker_.op(id);
    const std::optional<Bits> divisor = kernel_.constant(op.args[1]);
    if (!divisor) return std::nullopt;
    const Real reciprocal = 1 / static_cast<Real>(ir::float_value(op.type, *divisor));
    const Bits bits = ir::round_to(op.type, reciprocal);
    if (!ir::is_finite(op.type, bits) || ir::magnitude_bits(op.type, bits) < ir::min_normal_bits(op.type))
      return std::nullopt;
    const bool exact = divides_by_power_of_two(kernel_, id);
    if (!exact && op.type == Type::f16) return std::nullopt;  // one ulp leaves no room for it
    return Product{op.args[0], marker_.constant(op.type, reciprocal), id, false,
                   !exact && op.type == Type::f64};
  }

  // On the paths where a value is no plain product it counts as itself times one, which fuses to the same
  // sum.
  std::pair<ValueId, ValueId> factors_of(ValueId id) {
    const std::optional<Product> product = product_of(id);
    if (product && !product->negated && !product->needs_narrow && !product->is_widened)
      return {product->left, product->right};
    return {id, marker_.constant(marker_.type(id), 1)};
  }

  Product selected_product(ValueId id, ValueId blamed) {
    const ir::Op op = marker_.op(id);
    const auto [then_left, then_right] = factors_of(op.args[1]);
    const auto [else_left, else_right] = factors_of(op.args[2]);
    return {marker_.place_before(id, {Opcode::select, op.type, {op.args[0], then_left, else_left}}),
            marker_.place_before(id, {Opcode::select, op.type, {op.args[0], then_right, else_right}}),
            blamed};
  }

  Product merged_product(ValueId id, ValueId blamed) {
    const ir::LocationId at = marker_.model.flow.home[id].value();
    const Product product{marker_.add_phi(at, marker_.type(id)), marker_.add_phi(at, marker_.type(id)),
                          blamed};
    products_[id] = product;  // a loop leads back here
    marker_.feed_phi(product.left, id, [&](ValueId incoming) { return factors_of(incoming).first; });
    marker_.feed_phi(product.right, id, [&](ValueId incoming) { return factors_of(incoming).second; });
    return product;
  }

  Alternative fused(ValueId id, unsigned side, const Product& product) {
    const ir::Op sum = marker_.op(id);
    const bool subtracts = sum.code == Opcode::fsub;
    Writer write(marker_, id);
    ValueId left = write.convert(product.left, sum.type);
    const ValueId right = write.convert(product.right, sum.type);
    if (product.negated != (subtracts && side == 1)) left = write.neg(left);
    const ValueId rest = subtracts && side == 0 ? write.neg(sum.args[1]) : sum.args[1 - side];
    Formula formula = write.finish(write.fma(left, right, rest));
    formula.needs_narrow = product.needs_narrow;
    return {.effect = subtracts ? "fused into the subtraction" : "fused into the addition",
            .formula = formula,
            .blamed = product.blamed,
            .sane = !product.is_widened};  // LLVM does that for POWER, and for halves on AMD GPUs
  }

  Marker& marker_;
  const ir::Kernel& kernel_;
  std::map<ValueId, std::optional<Product>> products_;
  mutable std::set<ValueId> barren_;
  std::map<Type, std::set<ValueId>> barren_of_;
};

}  // namespace

void mark_contraction(Marker& marker) {
  Contraction contraction(marker);
  for (const ValueId id : marker.ops) {
    // A pragma counts where the product stands: NVIDIA's compiler fuses one into a sum that lies under OFF.
    if (marker.code(id) == Opcode::fadd || marker.code(id) == Opcode::fsub) contraction.mark(id);
    if (is_multiply_add(marker.model.kernel[id])) contraction.mark_fused(id);
    if (contraction.relayed(id)) marker.model.relays.insert(id);
  }
}

}  // namespace cldrift::fp_models
