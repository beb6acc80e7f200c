#include "symmetry/skeleton.h"

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "executor/machine.h"
#include "fp_models/phases.h"
#include "symmetry/control_paths.h"

namespace cldrift::symmetry {
namespace {

using fp_models::Model;
using ir::Bits;
using ir::LocationId;
using ir::ObjectId;
using ir::Opcode;

constexpr std::uint64_t max_steps_of_group = 4'000'000;
constexpr std::uint64_t max_registers = 1 << 22;

struct Unrecognised {};

// An integer that is known, or the number of a tree. Any other integer is a leaf.
struct Value {
  Bits bits = 0;
  bool known = false;
};

struct Cell {
  Value value;
  ir::Type type = ir::Type::none;
  std::uint32_t phase = 0;
};
using Cells = std::unordered_map<Bits, Cell>;

// Stores whose addresses are not known, up to a phase. A cell that was set later is as it was set.
struct Blur {
  std::uint32_t phase = 0;
  std::uint64_t leaves = 0;
  bool floats = true;
};

struct Frame {
  executor::Item item = 0;
  ir::IndexVector<ValueId, Value> values;
  Cells cells;
  std::optional<LocationId> at = ir::Kernel::entry;  // none once it is done
  std::size_t next = 0;
};

class Run {
 public:
  Run(const Model& model, const ir::Geometry& shape, const ir::Question* question,
      const executor::Inputs* inputs)
      : model_(model),
        kernel_(model.kernel),
        shape_(shape),
        question_(question),
        inputs_(inputs),
        leaves_(kernel_.ops.size()),
        blurs_(kernel_.objects.size()),
        is_tracked_(kernel_.objects.size(), true) {
    if ((inputs != nullptr && kernel_.contains(Opcode::atomic)) || kernel_.contains(Opcode::unsupported) ||
        shape.items_per_group() * kernel_.ops.size() > max_registers)
      throw Unrecognised{};
    for (const ObjectId id : kernel_.objects.ids()) {
      const ir::Object& object = kernel_.objects[id];
      const auto is_whole = [&](ValueId op) {
        return ir::size_of(kernel_.access_type(kernel_[op])) == model.flow.granule[id];
      };
      // Only barriers order the work-items here.
      const auto is_unordered = [&](ValueId write) {
        return kernel_[write].code == Opcode::atomic || fp_models::may_be_handed_over(model, write) ||
               std::ranges::any_of(model.choices_at[write], [&](fp_models::ChoiceId choice) {
                 return model.choices[choice].freedom == fp_models::Freedom::schedule;
               });
      };
      is_tracked_[id] =
          std::ranges::none_of(model.flow.writers[id], is_unordered) &&
          std::ranges::all_of(model.flow.readers[id], is_whole) &&
          std::ranges::all_of(model.flow.writers[id], is_whole) &&
          (inputs != nullptr || (!object.is_input() && !object.initial && object.space != ir::Space::global));
    }
    const auto size = static_cast<executor::Item>(shape.items_per_group());
    for (executor::Item first = 0; first < shape.items(); first += size) run_group(first, size);
  }

  Skeleton skeleton;

 private:
  void run_group(executor::Item first, executor::Item size) {
    std::vector<Frame> frames(size);
    for (Frame& frame : frames) {
      frame.item = first++;
      frame.values.resize(kernel_.ops.size());
    }
    for (; frames[0].at; ++phase_) {
      for (Frame& frame : frames) advance(frame);
      if (std::ranges::any_of(frames, [&](const Frame& frame) {
            return frame.at != frames[0].at || (frame.at && frame.next != frames[0].next);
          }))
        throw Unrecognised{};
    }
  }

  void advance(Frame& frame) {
    while (frame.at) {
      const ir::Location& location = kernel_.locations[*frame.at];
      skeleton.steps += location.ops.size() + 1;
      if (skeleton.steps > (inputs_ != nullptr ? max_steps_of_launch : max_steps_of_group))
        throw Unrecognised{};
      while (frame.next < location.ops.size()) {
        const ValueId id = location.ops[frame.next++];
        if (kernel_[id].code == Opcode::barrier) return;
        execute(frame, id);
      }
      frame.next = 0;
      leave(frame, location);
    }
  }

  void leave(Frame& frame, const ir::Location& location) {
    for (const ir::Edge& edge : location.edges) {
      const Value guard = edge.guard ? get(frame, *edge.guard) : Value{1, true};
      if (!guard.known) return skip(frame);
      if (guard.bits == 0) continue;
      incoming_.clear();
      for (const ValueId value : edge.values) incoming_.push_back(get(frame, value));
      for (std::size_t i = 0; i < incoming_.size(); ++i)
        frame.values[kernel_.locations[edge.target].phis[i]] = incoming_[i];
      frame.at = edge.target;
      return;
    }
    frame.at.reset();
  }

  // All that the region computes becomes a leaf, and each of its stores may have happened anywhere.
  void skip(Frame& frame) {
    auto found = regions_.find(*frame.at);
    if (found == regions_.end()) found = regions_.emplace(*frame.at, region_behind(model_, *frame.at)).first;
    if (!found->second) throw Unrecognised{};
    const Region& region = found->second.value();
    for (const LocationId at : region.locations) {
      const ir::Location& location = kernel_.locations[at];
      skeleton.steps += location.ops.size();
      for (const ValueId id : location.phis) frame.values[id] = leaf(id);
      for (const ValueId id : location.ops) {
        if (kernel_[id].code == Opcode::barrier) throw Unrecognised{};
        if (kernel_[id].code == Opcode::fadd) skeleton.additions[id].is_observed = false;
        if (kernel_[id].code == Opcode::store) blur(id);
        frame.values[id] = leaf(id);
      }
    }
    frame.at = region.join;
    if (frame.at)
      for (const ValueId id : kernel_.locations[*frame.at].phis) frame.values[id] = leaf(id);
  }

  Value add(const Tree& tree) {
    trees_.push_back(tree);
    return {trees_.size() - 1};
  }

  // A value of this operation, of which nothing more is known. In one launch, it equals no other.
  Value leaf(ValueId id) {
    if (inputs_ != nullptr) return add({of_unknown(~shape_.items_per_group(), trees_.size())});
    if (!leaves_[id]) leaves_[id] = add({.root = id});
    return *leaves_[id];
  }

  // Leaves are numbered only once they are summed, since a kernel has many more that never are.
  Tree summand(Value value) {
    Tree tree = trees_[value.bits];
    if (inputs_ != nullptr || tree.leaves != 0 || tree.terms == 0) return tree;
    std::vector<ValueId>& leaves = skeleton.leaves;
    const auto index = std::ranges::find(leaves, tree.root.value()) - leaves.begin();
    if (index == std::ssize(leaves)) leaves.push_back(*tree.root);
    if (index >= 64) throw Unrecognised{};
    trees_[value.bits].leaves = std::uint64_t{1} << index;
    return trees_[value.bits];
  }

  Value constant(ValueId id, Bits bits) {
    const ir::Type type = kernel_[id].type;
    if (!ir::is_float(type)) return {bits, true};
    if (ir::is_zero(type, bits)) return empty;
    return inputs_ != nullptr ? add({of_constant(type, bits)}) : leaf(id);
  }

  Value get(const Frame& frame, ValueId id) {
    const ir::Op& op = kernel_[id];
    if (!ir::is_immediate(op.code)) return frame.values[id];
    if (op.code != Opcode::constant) return leaf(id);
    if (!leaves_[id]) leaves_[id] = constant(id, op.bits);
    return *leaves_[id];
  }

  Fingerprint fingerprint(Value value) const {
    return value.known ? of_unknown(0, value.bits) : trees_[value.bits].fingerprint;
  }

  void execute(Frame& frame, ValueId id) {
    const ir::Op& op = kernel_[id];
    args_.clear();
    for (const ValueId arg : op.args) args_.push_back(get(frame, arg));
    if (op.code == Opcode::store) return store(frame, id);
    if (op.code == Opcode::load)
      frame.values[id] = load(frame, id);
    else
      frame.values[id] = op.code == Opcode::query ? query(frame, id) : compute(id);
  }

  Value compute(ValueId id) {
    const ir::Op& op = kernel_[id];
    if (op.code == Opcode::select && args_[0].known) return args_[args_[0].bits != 0 ? 1 : 2];
    if (ir::is_pure(op.code) && op.code != Opcode::select && std::ranges::all_of(args_, &Value::known)) {
      const std::array bits{args_[0].bits, args_.back().bits};
      const bool divides = ir::is_integer_division(op.code);
      if (divides && !fp_models::is_defined_division(op, bits)) return leaf(id);
      return constant(id, fp_models::evaluate({kernel_, id, {}}, std::span(bits).first(op.args.size())));
    }
    const bool is_formula = ir::is_pure(op.code) || (op.code == Opcode::image_read &&
                                                     ir::writes_seen_by(kernel_, model_.flow, id).empty());
    Tree tree;
    if (inputs_ != nullptr && is_formula) {
      parts_.resize(args_.size());
      std::ranges::transform(args_, parts_.begin(), [&](Value arg) { return fingerprint(arg); });
      tree.fingerprint = of_operation(op, parts_);
    }

    // In one launch, a sum of two fresh products is still a term, and no part of a network.
    const auto is_carried = [&](ValueId arg) {
      const Opcode code = kernel_[arg].code;
      return code == Opcode::phi || code == Opcode::load || code == Opcode::select || code == Opcode::fadd;
    };
    if (op.code == Opcode::fadd) {
      if (inputs_ != nullptr ? std::ranges::any_of(op.args, is_carried) : is_plain_addition(id))
        return sum(id, tree.fingerprint);
      if (inputs_ == nullptr) skeleton.additions[id].is_observed = false;
    }
    return inputs_ != nullptr && is_formula ? add(tree) : leaf(id);
  }

  // If no leaf is a product, all that can be fused is `x + x`. That changes nothing short of an overflow,
  // which the closed form rules out.
  bool is_plain_addition(ValueId id) {
    bool may_fuse = false;
    for (const fp_models::ChoiceId choice : model_.choices_at[id]) {
      if (model_.choices[choice].dormant) continue;
      if (model_.choices[choice].freedom != fp_models::Freedom::contraction) return false;
      may_fuse = true;
    }
    if (!may_fuse) return true;
    const auto is_product = [&](ValueId leaf) {
      return model_.leeway[kernel_[leaf].code == Opcode::store ? kernel_[leaf].args[1] : leaf].unrounded;
    };
    return std::ranges::none_of(args_, [&](Value arg) {
      const Tree& tree = trees_[arg.bits];
      if (tree.leaves == 0) return tree.terms > 0 && is_product(tree.root.value());
      for (std::size_t i = 0; i < skeleton.leaves.size(); ++i)
        if ((tree.leaves >> i & 1) != 0 && is_product(skeleton.leaves[i])) return true;
      return false;
    });
  }

  // Adding an empty sum is exact.
  Value sum(ValueId id, Fingerprint fingerprint) {
    const std::array sides{summand(args_[0]), summand(args_[1])};
    const bool rounds = sides[0].terms > 0 && sides[1].terms > 0;
    const double terms = sides[0].terms + sides[1].terms;
    const Tree tree{fingerprint,
                    terms,
                    std::max(sides[0].depth, sides[1].depth) + (rounds ? 1 : 0),
                    sides[0].weight + sides[1].weight + (rounds ? terms : 0),
                    sides[0].leaves | sides[1].leaves,
                    id};
    Addition& addition = skeleton.additions[id];
    addition.widest = {{},
                       std::max(addition.widest.terms, terms),
                       std::max(addition.widest.depth, tree.depth),
                       std::max(addition.widest.weight, tree.weight),
                       addition.widest.leaves | tree.leaves};
    addition.count += rounds ? 1 : 0;
    addition.adds_empty |= !rounds;
    for (const Tree& side : sides)
      if (side.root && inputs_ != nullptr) addition.operands.insert(*side.root);
    return add(tree);
  }

  Value query(const Frame& frame, ValueId id) {
    using ir::Query;
    const auto what = static_cast<Query>(kernel_[id].mask);
    const bool of_group = what == Query::local_id || what == Query::local_size;
    if (!ir::has_dimension(what) || !args_[0].known || (inputs_ == nullptr && !of_group)) return leaf(id);
    return {executor::ask(shape_, frame.item, what, args_[0].bits) & ir::mask_of(kernel_[id].type), true};
  }

  Cells& cells_of(Frame& frame, ObjectId object) {
    return kernel_.objects[object].space == ir::Space::private_memory ? frame.cells : shared_;
  }

  std::optional<ir::Place> place_of(Value pointer) const {
    const ObjectId object = ir::object_at(pointer.bits);
    if (!pointer.known || ir::index_of(object) >= kernel_.objects.size()) return std::nullopt;
    return ir::Place{object, pointer.bits - ir::address_of(object)};
  }

  void blur(ValueId store) {
    if (inputs_ != nullptr) throw Unrecognised{};
    const bool floats = ir::is_float(kernel_.access_type(kernel_[store]));
    for (const ObjectId object : model_.flow.targets[kernel_[store].args[0]]) {
      if (!is_tracked_[object]) continue;
      Blur& held = blurs_[object] ? *blurs_[object] : blurs_[object].emplace();
      held = {phase_, held.leaves | (floats ? summand(leaf(store)).leaves : 0), held.floats && floats};
    }
  }

  void store(Frame& frame, ValueId id) {
    const std::optional<ir::Place> place = place_of(args_[0]);
    if (!place || !is_tracked_[place->object]) return blur(id);
    cells_of(frame, place->object)[args_[0].bits] = {args_[1], kernel_.access_type(kernel_[id]), phase_};
    if (!kernel_.objects[place->object].is_result()) return;
    skeleton.results[*place] = fingerprint(args_[1]);
    if (!args_[1].known && trees_[args_[1].bits].root)
      skeleton.additions[*trees_[args_[1].bits].root].stored.insert(trees_[args_[1].bits].terms);
  }

  Value input(ValueId id, ir::Place place) {
    const ir::Object& object = kernel_.objects[place.object];
    const ir::Type type = kernel_[id].type;
    const ir::Field* field = object.layout.field_at(place.offset);
    if (!object.is_input() || field == nullptr || field->scalar.type != type ||
        field->offset != place.offset % object.layout.size)
      return object.space == ir::Space::constant && inputs_ != nullptr ? add({of_unknown(1, args_[0].bits)})
                                                                       : leaf(id);
    if (inputs_ != nullptr)
      return ir::is_float(type) ? add({of_unknown(1, args_[0].bits)})
                                : Value{inputs_->value(place, field->scalar), true};
    const std::optional<ir::Range> range = question_->range_at(place);
    return range && range->low == range->high ? constant(id, field->scalar.bits(range->low)) : leaf(id);
  }

  Value load(Frame& frame, ValueId id) {
    const std::optional<ir::Place> place = place_of(args_[0]);
    if (!place) return leaf(id);
    if (model_.flow.writers[place->object].empty()) return input(id, *place);
    if (!is_tracked_[place->object]) return leaf(id);
    const ir::Type type = kernel_[id].type;
    const Cells& cells = cells_of(frame, place->object);
    const auto found = cells.find(args_[0].bits);
    if (found == cells.end() && inputs_ != nullptr) return input(id, *place);
    // Memory that was never set is not read, so it adds nothing.
    const Cell cell =
        found != cells.end() ? found->second : Cell{ir::is_float(type) ? empty : leaf(id), type};
    if (cell.type != type)
      return cell.value.known && cell.value.bits == 0 && !blurs_[place->object] ? constant(id, 0) : leaf(id);
    const std::optional<Blur>& blurred = blurs_[place->object];
    if (!blurred || blurred->phase < cell.phase) return cell.value;
    if (!ir::is_float(type) || !blurred->floats) return leaf(id);
    Tree either = summand(cell.value);
    either.terms = std::max(either.terms, 1.0);
    either.leaves |= blurred->leaves;
    return add(either);
  }

  static constexpr Value empty{0};

  const Model& model_;
  const ir::Kernel& kernel_;
  ir::Geometry shape_;
  const ir::Question* question_;    // for any group
  const executor::Inputs* inputs_;  // for one launch
  std::deque<Tree> trees_{{.terms = 0}};
  ir::IndexVector<ValueId, std::optional<Value>> leaves_;
  ir::IndexVector<ObjectId, std::optional<Blur>> blurs_;
  ir::IndexVector<ObjectId, bool> is_tracked_;
  std::map<LocationId, std::optional<Region>> regions_;
  Cells shared_;
  std::uint32_t phase_ = 0;
  std::vector<Value> args_;
  std::vector<Fingerprint> parts_;
  std::vector<Value> incoming_;
};

std::optional<Skeleton> run(const Model& model, const ir::Geometry& shape, const ir::Question* question,
                            const executor::Inputs* inputs) {
  try {
    return Run(model, shape, question, inputs).skeleton;
  } catch (const Unrecognised&) {
    return std::nullopt;
  }
}

}  // namespace

std::optional<Skeleton> skeleton_of_any_group(const Model& model, const ir::Question& question) {
  if (!question.local_size) return std::nullopt;
  return run(model, {question.dimensions, *question.local_size, *question.local_size}, &question, nullptr);
}

std::optional<Skeleton> skeleton_of_launch(const Model& model, const executor::Inputs& inputs) {
  return run(model, inputs.geometry(), nullptr, &inputs);
}

}  // namespace cldrift::symmetry
