// Contraction: any product that may reach a sum may be fused into it, separately for each use. The envelope
// covers every way there that is not known to round. Alternatives take only the ways that are known to be
// open.
#include <algorithm>
#include <cmath>
#include <map>

#include "fp_models/marker.h"
#include "fp_models/sameness.h"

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
  explicit Contraction(Marker& marker)
      : marker_(marker),
        kernel_(marker.model.kernel),
        origins_(marker.origins),
        contracts_a_sum_(std::ranges::any_of(
            kernel_.ops, [&](const ir::Op& op) { return is_sum(op.code) && marker.latitude.contracts(op); })),
        doubling_(find_doubling()),
        possible_(origins_.spread([&](ValueId id) { return is_product(id); })),
        certain_(origins_.spread([&](ValueId id) { return is_product(id); },
                                 [&](ValueId id) { return is_seen_through(id); })) {
    for (const Type type : {Type::f32, Type::f16})
      rounded_in_[type] = origins_.spread([&](ValueId id) {
        const ir::Op& op = kernel_[id];
        return op.code == Opcode::fconvert && marker_.type(op.args[0]) == type && op.type > type &&
               possible_[id];
      });
  }

  void mark_sum(ValueId id) {
    const ir::Op sum = marker_.op(id);
    std::vector<Alternative> alternatives;
    bool all_listed = true;
    for (const unsigned side : {0U, 1U}) {
      if (!possible_[sum.args[side]]) continue;
      const std::optional<Product> product = product_of(sum.args[side]);
      all_listed &= product && is_only_form(sum.args[side]);
      if (product) alternatives.push_back(fused(id, side, *product));
    }
    if (all_listed && !alternatives.empty())
      marker_.add(id, Freedom::contraction, {.listed = true}, std::move(alternatives));
    else
      add_unrounded(id, ~OperandSet{0}, std::move(alternatives));
  }

  // An inlined built-in has sums of its own. With a factor of one, `fma` is a sum too.
  void mark_inner_sum(ValueId id) {
    const ir::Op& op = kernel_[id];
    if (calls(op, subtracts) || calls(op, splits) ||
        (is_multiply_add(op) && (origins_.may_be(op.args[0], unit) || origins_.may_be(op.args[1], unit))))
      add_unrounded(id, ~OperandSet{0});
    else if (calls(op, multiply_add))
      add_unrounded(id, OperandSet{1} << 2);
  }

  void note_leeway() {
    // Only these keep a product's rounding error beside its value, for an engine to read. `x + x` has none,
    // unless it is a half that was held as a float.
    const auto shows_rounding = [&](ValueId id) {
      const Opcode code = marker_.code(id);
      if (code == Opcode::fmul || code == Opcode::fdiv) return !relays_product(id);
      return code == Opcode::phi || code == Opcode::select || code == Opcode::fneg ||
             code == Opcode::fconvert || (is_sum(code) && (!is_product(id) || marker_.type(id) != Type::f16));
    };
    const Arrivals hidden = origins_.spread([&](ValueId id) { return possible_[id] && !shows_rounding(id); });
    for (const ValueId id : marker_.ops) {
      Leeway& leeway = marker_.model.leeway[id];
      leeway.relays = origins_.relayed_by(id);
      leeway.is_product = is_product(id);
      leeway.unrounded = possible_[id].has_value();
      leeway.hidden = hidden[id].has_value();
    }
  }

 private:
  void add_unrounded(ValueId id, OperandSet among, std::vector<Alternative> alternatives = {}) {
    const std::vector<ValueId>& args = kernel_[id].args;
    Envelope envelope;
    for (std::size_t i = 0; i < args.size(); ++i) {
      if (!has_operand(among, i) || !possible_[args[i]]) continue;
      envelope.unrounded |= OperandSet{1} << i;
      for (const auto& [type, arrivals] : rounded_in_)
        if (arrivals[args[i]]) envelope.narrowest = std::min(envelope.narrowest, type);
    }
    if (envelope.unrounded != 0) marker_.add(id, Freedom::contraction, envelope, std::move(alternatives));
  }

  // `x + x`, `x - -x` and `-x - x`.
  bool doubles(const ir::Op& sum) const {
    std::array sides{sum.args[0], sum.args[1]};
    bool cancels = sum.code == Opcode::fsub;
    for (ValueId& side : sides)
      for (; marker_.code(side) == Opcode::fneg; side = kernel_[side].args[0]) cancels = !cancels;
    return !cancels && may_be_same(marker_.model, origins_, sides[0], sides[1]);
  }

  std::set<ValueId> find_doubling() const {
    std::set<ValueId> sums;
    for (const ValueId id : marker_.ops)
      if (is_sum(marker_.code(id)) && marker_.latitude.contracts(kernel_[id]) && doubles(kernel_[id]))
        sums.insert(id);
    return sums;
  }

  // An inexact division may be a product with the reciprocal, `x + x` and `ldexp(x, 1)` are `2 * x`, and
  // `fma(x, y, -0)` is `x * y`. Clang does not say which pragma stands over a call.
  bool is_product(ValueId id) const {
    const ir::Op& op = kernel_[id];
    const Latitude& latitude = marker_.latitude;
    if (is_multiply_add(op))
      return contracts_a_sum_ &&
             origins_.may_be(op.args[2], latitude.has(Freedom::signed_zero) ? any_zero : minus_zero);
    if (calls(op, scales)) return contracts_a_sum_ && !only_scales_down(marker_, id);
    if (!latitude.contracts(op) || only_scales_down(marker_, id)) return false;
    if (is_sum(op.code)) return doubling_.contains(id);
    if (op.code != Opcode::fdiv) return op.code == Opcode::fmul;
    const Type type = op.type == Type::f64 && latitude.has(Freedom::fp64) ? Type::f32 : op.type;
    return divides_by_power_of_two(kernel_, id) ||
           (latitude.has(Freedom::division) && !accuracy_of(op, type, latitude).is_exact());
  }

  bool relays_product(ValueId id) const {
    const std::vector<ValueId>& args = kernel_[id].args;
    for (std::size_t i = 0; i < args.size(); ++i)
      if (has_operand(origins_.relayed_by(id), i) && possible_[args[i]]) return true;
    return false;
  }

  // Whether fusing this operand can mean nothing but the one formula.
  bool is_only_form(ValueId id) const {
    const ir::Op& op = kernel_[id];
    if (op.code == Opcode::fneg) return is_only_form(op.args[0]);
    return (op.code == Opcode::fmul || divides_by_power_of_two(kernel_, id)) && !relays_product(id);
  }

  struct Identity {
    ValueId operand;
    bool negates = false;
  };

  // The operand that an operation plainly is: `-x`, `x * 1`, `fmax(x, x)`, `ldexp(x, 0)`, `bits | 0`.
  std::optional<Identity> identity_of(ValueId id) const {
    const ir::Op& op = kernel_[id];
    if (op.code == Opcode::fneg) return Identity{op.args[0], true};
    if (op.code == Opcode::bitcast) return Identity{op.args[0]};
    if (op.args.size() != 2) return std::nullopt;
    if (op.args[0] == op.args[1] && (op.code == Opcode::fmin || op.code == Opcode::fmax ||
                                     op.code == Opcode::copysign || calls(op, picks_zero)))
      return Identity{op.args[0]};
    for (const unsigned side : {1U, 0U}) {
      const std::optional<Bits> known = kernel_.constant(op.args[side]);
      if (!known) continue;
      if ((op.code == Opcode::fmul || (op.code == Opcode::fdiv && side == 1)) &&
          std::fabs(ir::float_value(op.type, *known)) == 1)
        return Identity{op.args[1 - side], ir::float_value(op.type, *known) < 0};
      const bool ignores_zero = op.code == Opcode::bit_or || op.code == Opcode::bit_xor ||
                                op.code == Opcode::add || (side == 1 && calls(op, scales));
      if ((ignores_zero && *known == 0) || (op.code == Opcode::bit_and && *known == ir::mask_of(op.type)))
        return Identity{op.args[1 - side]};
    }
    return std::nullopt;
  }

  bool is_seen_through(ValueId id) const {
    const Opcode code = marker_.code(id);
    if (code == Opcode::phi || code == Opcode::select) return ir::is_float(marker_.type(id));
    return code == Opcode::fconvert || identity_of(id);
  }

  std::optional<Product> product_of(ValueId id) {
    if (const auto known = products_.find(id); known != products_.end()) return known->second;
    const ir::Op op = marker_.op(id);
    const std::optional<ValueId> blamed = certain_[id];
    std::optional<Product> product;
    if (!blamed) return products_[id] = product;
    if (const std::optional<Identity> identity = identity_of(id)) {
      product = product_of(identity->operand);
      if (product) product->negated ^= identity->negates;
    }
    if (!product && is_product(id)) product = own_product(id);
    if (op.code == Opcode::fconvert) product = converted_product(id);
    if (op.code == Opcode::select) product = selected_product(id, *blamed);
    if (op.code == Opcode::phi) product = merged_product(id, *blamed);
    return products_[id] = product;
  }

  std::optional<Product> own_product(ValueId id) {
    const ir::Op op = marker_.op(id);
    if (op.code == Opcode::fmul) return Product{op.args[0], op.args[1], id};
    if (op.code == Opcode::fadd && op.args[0] == op.args[1])
      return Product{op.args[0], marker_.constant(op.type, 2), id};
    return op.code == Opcode::fdiv ? reciprocal_product(id) : std::nullopt;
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
  const Origins& origins_;
  bool contracts_a_sum_;
  std::set<ValueId> doubling_;
  Arrivals possible_;                    // the products, wherever they may arrive
  Arrivals certain_;                     // and where a compiler is known to see them
  std::map<Type, Arrivals> rounded_in_;  // those that were widened from a type
  std::map<ValueId, std::optional<Product>> products_;
};

}  // namespace

void mark_contraction(Marker& marker) {
  Contraction contraction(marker);
  for (const ValueId id : marker.ops) {
    // A pragma counts where the product stands: NVIDIA's compiler fuses one into a sum that lies under OFF.
    if (is_sum(marker.code(id)))
      contraction.mark_sum(id);
    else
      contraction.mark_inner_sum(id);
  }
  contraction.note_leeway();
}

}  // namespace cldrift::fp_models
