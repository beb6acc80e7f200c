// What a group computes, as formulas in which a sum is only the list of its terms. Runs at different widths
// share one graph, so two values are one node exactly if they are the same formula.
#pragma once

#include <map>

#include "bounds/any_order.h"
#include "bounds/transfer.h"

namespace cldrift::symmetry {

using ir::ValueId;
enum class NodeId : std::uint32_t {};
inline constexpr NodeId no_node{0};

// An integer is a node and a constant added to it, or the constant alone. A float is a node, or else zero.
struct Symbolic {
  NodeId node = no_node;
  ir::Bits bits = 0;

  bool is_known() const { return node == no_node; }
  auto operator<=>(const Symbolic&) const = default;
};

// How some values are added, in any order.
struct Adding {
  unsigned roundings = 1;          // for each addition
  unsigned operand_roundings = 0;  // and for each of the values, before that
};

class ValueGraph {
 public:
  // The bounds' gaps count only for operations that are not in doubt.
  ValueGraph(const fp_models::Model& model, const bounds::Bounds& bounds,
             const ir::IndexVector<ValueId, bool>& is_unsteady);

  // It equals no other value, and may be anything.
  Symbolic unknown();
  Symbolic constant(ValueId id);
  // A number of the launch or of the group, which is the same in both runs.
  Symbolic of_launch(ir::Query what, ir::Bits dimension);
  // One result of an operation on which the width has no bearing.
  Symbolic given(ValueId id, std::uint32_t item, std::uint32_t instance);
  // Of memory that no store has reached.
  Symbolic input(ValueId load, Symbolic address);
  Symbolic integer(ValueId id, std::vector<Symbolic> args);
  // Any other pure operation with a float for its result.
  Symbolic applied(ValueId id, std::vector<Symbolic> args);
  Symbolic chosen(ir::Type type, Symbolic test, Symbolic then, Symbolic otherwise);
  Symbolic sum(ir::Type type, const std::vector<Symbolic>& parts, Adding adding);
  Symbolic extreme(ir::Type type, ir::Combine which, const std::vector<Symbolic>& parts);

  // Of an integer: whether it is the same on all platforms.
  bool is_steady(Symbolic value) const { return nodes_[value.node].is_steady; }
  // What holds of any two evaluations of a float. It is to be asked only once all runs have ended.
  bounds::AbstractValue fact_of(Symbolic value, ir::Type type);

  std::uint64_t work = 0;

 private:
  enum class Kind : std::uint8_t {
    unknown,
    constant,
    launch,
    given,
    input,
    applied,
    chosen,
    sum,
    least,
    greatest
  };
  struct Key {
    Kind kind = Kind::unknown;
    ir::Type type = ir::Type::none;
    ValueId op{};
    std::array<ir::Bits, 2> numbers{};
    std::vector<Symbolic> args;

    auto operator<=>(const Key&) const = default;
  };
  struct Node {
    const Key* key = nullptr;
    bool is_steady = true;
    std::set<ValueId> sources;    // of a constant or an input: the operations that have given it
    bounds::Roundings roundings;  // of a sum: the most of any way in which it was added
  };

  Symbolic add(Key key, bool is_steady);
  bool are_steady(const std::vector<Symbolic>& values) const;
  std::vector<Symbolic> parts_of(Symbolic value, Kind kind) const;
  bounds::AbstractValue compute_fact(const Node& node);
  bounds::AbstractValue applied_fact(const Key& key);
  bounds::AbstractValue extreme_fact(const Key& key);
  bounds::AbstractValue known_fact(Symbolic value, ir::Type type) const;

  const fp_models::Model& model_;
  const ir::Kernel& kernel_;
  const bounds::Bounds& bounds_;
  const ir::IndexVector<ValueId, bool>& is_unsteady_;
  bounds::Transfer transfer_;
  std::map<Key, NodeId> known_;
  ir::IndexVector<NodeId, Node> nodes_;
  ir::IndexVector<NodeId, bounds::AbstractValue> facts_;
};

}  // namespace cldrift::symmetry
