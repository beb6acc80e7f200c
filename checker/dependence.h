// The first engine: which sites a choice can reach at all. Every other site is proved by that alone.
#pragma once

#include <span>
#include <vector>

#include "fp_models/exposure.h"

namespace cldrift::checker {

using fp_models::ChoiceId;
using fp_models::Model;
using fp_models::Taint;
using ir::ValueId;
using ValueSet = ir::IndexVector<ValueId, bool>;

enum class Dormant : std::uint8_t { ignored, counted };
enum class Through : std::uint8_t { data, data_and_control };

// Whether two runs can part at such an operation.
bool is_discrete(const ir::Op& op);
inline bool is_equality(const ir::Op& op) {
  return op.code == ir::Opcode::fcmp && ((op.mask & ir::less) != 0) == ((op.mask & ir::greater) != 0);
}

class Dependence : public fp_models::Exposure {
 public:
  Dependence(const Model& model, Dormant dormant);

  std::vector<ValueId> decisions;  // the exposed ones
  std::vector<ValueId> stores;     // to results, and exposed by their value or by a decision

  // All that these operations can change, and all that can change those.
  ValueSet downstream(std::span<const ValueId> seeds) const;
  ValueSet upstream(std::span<const ValueId> ops, Through through) const;
  ValueSet upstream(ValueId op, Through through) const { return upstream({&op, 1}, through); }
  // All that the order of work-items can change.
  ValueSet scheduled() const;
  // Whether a decision can end a loop.
  bool ends_loop(ValueId decision) const;
  // Whether it may bear on a barrier, or on a collective that all have to reach.
  bool guards_barrier(ValueId decision) const;

 private:
  // Operations and then locations. A location stands for "whether, and how often, control arrives here".
  using Node = std::uint32_t;
  Node node_of(ir::LocationId location) const {
    return static_cast<Node>(model_.kernel.ops.size()) + ir::index_of(location);
  }
  void build_graph();
  void spread_taint(Dormant dormant);
  Taint incoming_taint(ValueId id) const;
  ValueSet closure(const std::vector<std::vector<Node>>& edges, std::vector<Node> work,
                   Through through) const;

  const Model& model_;
  std::vector<std::vector<Node>> depends_on_;
  std::vector<std::vector<Node>> dependents_;
};

}  // namespace cldrift::checker
