// From the facts of an operation's arguments to the fact of its result, with the envelopes of its choices.
#pragma once

#include <functional>

#include "bounds/bounds.h"
#include "fp_models/model.h"

namespace cldrift::bounds {

struct Operands {
  std::vector<Fact> facts;
  // The relations that can hold between the last two, beyond what their ranges say.
  std::uint8_t relations = 15;
  bool identical = false;      // the first two are one value
  std::optional<Range> fused;  // of a sum, all that fusing can give

  const Fact& operator[](std::size_t index) const { return facts[index]; }
};

// How an operation rounds.
struct Precision {
  Type type = Type::f32;
  Real ulps = 0.5;      // the error of one rounding
  bool varies = false;  // two platforms may round one value differently
};

class Transfer {
 public:
  explicit Transfer(const fp_models::Model& model)
      : model_(model), kernel_(model.kernel), divides_(kernel_.contains(ir::Opcode::fdiv)) {}

  // For any pure operation but `select`.
  Fact apply(ValueId id, Operands operands);
  Fact constant(ValueId id) const;
  // sums.cpp: the result of an addition or a collective, from a fact that covers each term.
  Fact summed(ValueId id, const Fact& term, SumShape shape) const;
  // For a sum whose contraction is `listed`: the range of its fused forms, from the facts of the factors.
  Range fused_range(ValueId id, const std::function<Fact(ValueId)>& fact_of,
                    const std::function<bool(ValueId, ValueId)>& identical);

 private:
  // transfer.cpp: envelopes.
  Precision precision_of(ValueId id) const;
  bool hides_origin(ValueId id) const;
  Fact apply_float(ValueId id, const Operands& operands);
  bool unround(ValueId sum, std::size_t operand, Precision precision, Fact& side);
  Fact contracted(ValueId id, const Operands& operands, Precision precision);
  Fact defined(ValueId id, const Operands& operands);

  bool is_open(ValueId id, const Operands& operands, const Fact& result) const;
  void flush(Type type, Fact& fact);

  // regrouping.cpp.
  void regroup(ValueId id, const Operands& operands, Fact& result) const;
  Operands regrouped_comparison(ValueId id, const Operands& operands) const;
  Chain chain_of(ValueId id, const Operands& operands, const Fact& result) const;
  Chain reciprocal_chain(ValueId id, const Fact& divisor) const;
  Real error_of(const Chain& chain, Precision precision) const;

  // arithmetic.cpp: the primitive float operations, each rounded once.
  Fact primitive(const ir::Op& op, const Operands& operands, Precision precision);
  Fact sum(const Fact& a, const Fact& b, Precision precision);
  Fact product(const Fact& a, const Fact& b, bool identical, Precision precision);
  Fact quotient(const Fact& a, const Fact& b, Precision precision);
  Fact fused(const Operands& operands, Precision precision);
  Fact exact_sum(const Fact& a, const Fact& b);
  Fact exact_product(const Fact& a, const Fact& b, bool identical);
  Fact exact_quotient(const Fact& a, const Fact& b);
  Fact rounded(Fact exact, Precision precision);
  bool is_exact(const Fact& exact, Type type) const;
  Form form_of(const Fact& fact);
  Form noise(Real size);

  // functions.cpp: division, square root and the built-ins, within their accuracy.
  Fact inexact(ValueId id, const Operands& operands, Precision precision);
  Fact exact_function(const fp_models::Builtin& builtin, const Operands& operands, Type type);

  // discrete.cpp: everything with an integer operand or result.
  Fact integer(const ir::Op& op, const Operands& operands) const;
  Fact discrete(const ir::Op& op, const Operands& operands) const;
  Fact bitcast(const ir::Op& op, const Fact& value) const;

  const fp_models::Model& model_;
  const ir::Kernel& kernel_;
  bool divides_;
  std::uint32_t unknowns_ = 0;
};

// The relations that values in these ranges can have.
std::uint8_t possible_relations(Range a, Range b);
Fact negated(Fact fact);

}  // namespace cldrift::bounds
