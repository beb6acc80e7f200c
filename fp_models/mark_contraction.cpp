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
    if (fusable)
      marker_.add(id, Freedom::contraction, all_listed ? Envelope::listed : Envelope::unrounded,
                  std::move(alternatives));
  }

 private:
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
    return marker_.first_origin(id, [&](ValueId origin) { return is_product(origin); }, barren_);
  }
  bool carries_product(ValueId id) const { return first_product(id).has_value(); }

  // Whether fusing this operand can mean nothing but the one formula.
  bool is_only_form(ValueId id) const {
    const ir::Op& op = kernel_[id];
    if (op.code == Opcode::fneg) return is_only_form(op.args[0]);
    return op.code == Opcode::fmul || divides_by_power_of_two(kernel_, id);
  }

  std::optional<Product> product_of(ValueId id) {
    if (const auto known = products_.find(id); known != products_.end()) return known->second;
    const ir::Op op = marker_.op(id);
    const std::optional<ValueId> blamed = first_product(id);
    std::optional<Product> product;
    if (!blamed) return products_[id] = product;
    if (op.code == Opcode::fmul) product = Product{op.args[0], op.args[1], id};
    if (op.code == Opcode::fdiv) product = reciprocal_product(id);
    if (op.code == Opcode::fneg || op.code == Opcode::fconvert) product = product_of(op.args[0]);
    if (product && op.code == Opcode::fneg) product->negated = !product->negated;
    if (product && op.code == Opcode::fconvert) product->needs_narrow = true;
    if (op.code == Opcode::select) product = selected_product(id, *blamed);
    if (op.code == Opcode::phi) product = merged_product(id, *blamed);
    return products_[id] = product;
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
    if (product && !product->negated && !product->needs_narrow) return {product->left, product->right};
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
            .blamed = product.blamed};
  }

  Marker& marker_;
  const ir::Kernel& kernel_;
  std::map<ValueId, std::optional<Product>> products_;
  mutable std::set<ValueId> barren_;
};

}  // namespace

void mark_contraction(Marker& marker) {
  Contraction contraction(marker);
  for (const ValueId id : marker.ops)
    // A pragma counts where the product stands: NVIDIA's compiler fuses one into a sum that lies under OFF.
    if (marker.code(id) == Opcode::fadd || marker.code(id) == Opcode::fsub) contraction.mark(id);
}

}  // namespace cldrift::fp_models
