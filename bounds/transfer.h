// From the facts of an operation's arguments to the fact of its result, with the envelopes of its choices.
#pragma once

#include <functional>

#include "bounds/bounds.h"
#include "fp_models/model.h"

namespace cldrift::bounds {

using fp_models::Envelope;

struct Operands {
  std::vector<AbstractValue> facts;
  // The relations that can hold between the last two, beyond what their ranges say.
  std::uint8_t relations = 15;
  bool identical = false;      // the first two are one value
  std::optional<Range> fused;  // of a sum, all that fusing can give

  std::vector<fp_models::Values> values() const;
  const AbstractValue& operator[](std::size_t index) const { return facts[index]; }
};

// How an operation rounds.
struct Precision {
  Type type = Type::f32;
  Real ulps = 0.5;      // the error of one rounding
  bool varies = false;  // two platforms may round one value differently
};

class Transfer {
 public:
  explicit Transfer(const fp_models::Model& model);

  // For any pure operation but `select`.
  AbstractValue apply(ValueId id, Operands operands);
  AbstractValue constant(ValueId id) const;
  // How far from this value a sum that is fused with it may see it. It was last rounded to `type`.
  Real slack_of(ValueId id, const AbstractValue& fact, Type type) const;
  // The same, for a rule that ties this use of the value to others.
  Real spread_of(ValueId id, const AbstractValue& fact, Type type) const;
  // sums.cpp: the result of an addition or a collective, from a fact that covers each term.
  AbstractValue summed(ValueId id, const AbstractValue& term, SumShape shape) const;
  // For a sum whose contraction is `listed`: the range of its fused forms, from the facts of the factors.
  Range fused_range(ValueId id, const std::function<AbstractValue(ValueId)>& fact_of,
                    const std::function<bool(ValueId, ValueId)>& identical);

  // Gives the gap of a value one unknown, so that its uses share it.
  void share(AbstractValue& fact);
  Precision precision_of(ValueId id) const;
  // functions.cpp: how far from its true value a built-in may be, if that lies in this range.
  Real error_of_function(ValueId id, const Operands& operands, Range truth) const;

 private:
  // transfer.cpp: envelopes.
  Type narrowest(ValueId id, Type type) const;
  AbstractValue apply_float(ValueId id, const Envelope& envelope, const Operands& operands);
  bool unround(ValueId sum, const Envelope& envelope, std::size_t operand, AbstractValue& side);
  bool adds_product_to_zero(ValueId sum, const Envelope& envelope, const Operands& operands) const;
  AbstractValue contracted(ValueId id, const Envelope& envelope, const Operands& operands);
  AbstractValue defined(ValueId id, const Envelope& envelope, const Operands& operands);
  Real relayed_slack(ValueId id, const Operands& operands) const;
  void flush(Type type, AbstractValue& fact);

  // regrouping.cpp.
  void regroup(ValueId id, const Operands& operands, AbstractValue& result) const;
  void relay_polynomial(ValueId id, const Operands& operands, AbstractValue& result) const;
  Operands regrouped_comparison(ValueId id, const Operands& operands) const;
  Polynomial polynomial_of(ValueId id, const Operands& operands, const AbstractValue& result) const;
  Polynomial reciprocal_polynomial(ValueId id, const AbstractValue& divisor) const;
  Real error_of(const Polynomial& polynomial, Precision precision) const;

  // arithmetic.cpp: the primitive float operations, each rounded once.
  AbstractValue primitive(const ir::Op& op, const Operands& operands, Precision precision);
  AbstractValue sum(const AbstractValue& a, const AbstractValue& b, Precision precision);
  AbstractValue product(const AbstractValue& a, const AbstractValue& b, bool identical, Precision precision);
  AbstractValue quotient(const AbstractValue& a, const AbstractValue& b, Precision precision);
  AbstractValue fused(const Operands& operands, Precision precision);
  AbstractValue exact_sum(const AbstractValue& a, const AbstractValue& b);
  AbstractValue exact_product(const AbstractValue& a, const AbstractValue& b, bool identical);
  AbstractValue exact_quotient(const AbstractValue& a, const AbstractValue& b);
  AbstractValue rounded(AbstractValue exact, Precision precision);
  bool is_exact(const AbstractValue& exact, Type type) const;
  AffineForm form_of(const AbstractValue& fact);
  AffineForm noise(Real size);

  // functions.cpp: division, square root and the built-ins, within their accuracy.
  AbstractValue inexact(ValueId id, const Envelope& envelope, const Operands& operands);
  AbstractValue exact_function(const ir::Op& op, const Operands& operands, Type type);

  // discrete.cpp: everything with an integer operand or result.
  AbstractValue integer(const ir::Op& op, const Operands& operands) const;
  AbstractValue discrete(ValueId id, const Operands& operands) const;
  AbstractValue bitcast(ValueId id, const AbstractValue& value) const;

  const fp_models::Model& model_;
  const ir::Kernel& kernel_;
  bool limits_division_;  // some division has a bound only for operands of moderate size
  std::uint32_t unknowns_ = 0;
};

// The relations that values in these ranges can have.
std::uint8_t possible_relations(Range a, Range b);
AbstractValue negated(AbstractValue fact);
// The gap of an integer holds modulo the size of its type. This is the true one, if it is read this way.
Real distance_as(ir::Scalar scalar, const AbstractValue& fact);

}  // namespace cldrift::bounds
