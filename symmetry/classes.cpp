#include "symmetry/classes.h"

#include <algorithm>
#include <set>

namespace cldrift::symmetry {
namespace {

using fp_models::Model;
using ir::LocationId;
using ir::Opcode;
using Variations = ir::IndexVector<ValueId, Variation>;

constexpr std::size_t max_tests = 4;

// What an operation adds to the variation of its operands. A group's reads of one shared place, at one point
// of the kernel, can find different values only by a race or by way of atomics.
Variation own_variation(const Model& model, ValueId id, Across across) {
  const ir::Op& op = model.kernel[id];
  if (op.code == Opcode::query) {
    using ir::Query;
    const auto what = static_cast<Query>(op.mask);
    const bool own =
        what == Query::global_id || what == Query::local_id || what == Query::sub_group_local_id ||
        (across != Across::sub_group && (what == Query::sub_group_id || what == Query::sub_group_size)) ||
        (what == Query::group_id && across == Across::launch);
    return own ? Variation::by_id : Variation::uniform;
  }
  const auto is_ordered = [&](fp_models::ChoiceId choice) {
    return model.choices[choice].freedom == fp_models::Freedom::schedule;
  };
  if (op.code == Opcode::collective) {
    const auto kind = static_cast<ir::Collective>(op.mask);
    const bool is_for_all = kind == ir::Collective::reduce || kind == ir::Collective::first ||
                            (kind == ir::Collective::shuffle && model.kernel.constant(op.args[1]));
    const bool covers =
        across == Across::sub_group || (across == Across::group && op.scope == ir::Scope::work_group);
    return is_for_all && covers && op.uniform ? Variation::uniform : Variation::by_data;
  }
  if (op.code == Opcode::atomic || std::ranges::any_of(model.choices_at[id], is_ordered))
    return Variation::by_data;
  if (ir::reads_memory(op.code) && across == Across::launch &&
      ir::may_be_shared(model.kernel, model.flow, id) &&
      !ir::writes_seen_by(model.kernel, model.flow, id).empty())
    return Variation::by_data;
  return op.code == Opcode::unsupported ? Variation::by_data : Variation::uniform;
}

std::optional<ValueId> barrier_in(const ir::Kernel& kernel, LocationId at, Across across) {
  for (const ValueId id : kernel.locations[at].ops)
    if (ir::synchronises(kernel[id].code) &&
        (kernel[id].scope == ir::Scope::work_group || across == Across::sub_group) && kernel[id].uniform)
      return id;
  return std::nullopt;
}

class Spread {
 public:
  Spread(const Model& model, Across across, const ValueSet& own)
      : values(model.kernel.ops.size()),
        kernel_(model.kernel),
        flow_(model.flow),
        control_(kernel_.locations.size()) {
    if (across != Across::launch) together_ = forks_before_barriers(model, across);

    for (const ValueId id : kernel_.ops.ids())
      if (kernel_[id].code == Opcode::undefined) values[id] = Variation::by_data;
    for (const ValueId id : kernel_.placed())
      values[id] = own[id] ? Variation::by_data : own_variation(model, id, across);
    while (std::exchange(changed_, false))
      for (const LocationId at : flow_.order) visit(at);
  }

  Variations values;

 private:
  void raise(Variation& held, Variation to) {
    changed_ |= to > held;
    held = std::max(held, to);
  }

  Variation of_exit(LocationId at) const {
    if (together_.contains(at)) return Variation::uniform;
    Variation most = control_[at];
    for (const ir::Edge& edge : kernel_.locations[at].edges)
      if (edge.guard) most = std::max(most, values[*edge.guard]);
    return most;
  }

  Variation of_private_writes(ValueId id) const {
    Variation most = Variation::uniform;
    for (const ir::ObjectId object :
         kernel_[id].code == Opcode::load ? flow_.targets[kernel_[id].args[0]] : std::vector<ir::ObjectId>())
      if (kernel_.objects[object].space == ir::Space::private_memory)
        for (const ValueId write : flow_.writers[object])
          most = std::max({most, values[write], control_[flow_.home[write].value()]});
    return most;
  }

  // A phi varies if the way to it does. That includes those of a loop that work-items leave at different
  // times, and so all that such a loop computes.
  void visit(LocationId at) {
    for (const LocationId controller : flow_.controllers[at]) raise(control_[at], of_exit(controller));
    const ir::Location& location = kernel_.locations[at];
    for (const ValueId phi : location.phis)
      for (const LocationId from : flow_.predecessors[at]) raise(values[phi], of_exit(from));
    for (const std::vector<ValueId>* ids : {&location.phis, &location.ops}) {
      for (const ValueId id : *ids) {
        // A sum over the group is the same for all, whatever each brings to it.
        if (kernel_[id].code == Opcode::collective) continue;
        Variation most = of_private_writes(id);
        for (const ValueId source : flow_.sources[id]) most = std::max(most, values[source]);
        if (ir::reads_memory(kernel_[id].code) && most != Variation::uniform) most = Variation::by_data;
        raise(values[id], most);
      }
    }
  }

  const ir::Kernel& kernel_;
  const ir::Flow& flow_;
  ir::IndexVector<LocationId, Variation> control_;
  std::map<LocationId, ValueId> together_;
  bool changed_ = true;
};

class Splitter {
 public:
  explicit Splitter(const Model& model)
      : model_(model), variation_(variation_of(model, Across::group, ValueSet(model.kernel.ops.size()))) {}

  // Splits a class at the first id test that it can reach and has not decided.
  void split(Phase& phase, Class whole) const {
    const std::optional<ValueId> test = explore(phase.after, whole);
    if (!test || whole.tests.size() == max_tests) {
      phase.classes.push_back(std::move(whole));
      return;
    }
    for (const bool holds : {true, false}) {
      Class part{whole.tests};
      part.tests.emplace_back(*test, holds);
      split(phase, std::move(part));
    }
  }

 private:
  bool is_communication(ValueId id) const {
    const Opcode code = model_.kernel[id].code;
    return (ir::reads_memory(code) || ir::writes_memory(code)) &&
           ir::may_be_shared(model_.kernel, model_.flow, id) &&
           !ir::writes_seen_by(model_.kernel, model_.flow, id).empty();
  }

  std::optional<ValueId> explore(std::optional<ValueId> after, Class& members) const {
    std::optional<ValueId> undecided;
    std::set<LocationId> seen;
    std::vector<LocationId> work{after ? model_.flow.home[*after].value() : ir::Kernel::entry};
    for (std::size_t next = 0; next < work.size(); ++next) {
      const ir::Location& location = model_.kernel.locations[work[next]];
      const auto begin =
          next == 0 && after ? std::ranges::find(location.ops, *after) + 1 : location.ops.begin();
      const auto end = std::find_if(begin, location.ops.end(),
                                    [&](ValueId id) { return ir::synchronises(model_.kernel[id].code); });
      std::copy_if(begin, end, std::back_inserter(members.accesses),
                   [&](ValueId id) { return is_communication(id); });
      if (end != location.ops.end()) continue;
      for (const ir::Edge& edge : location.edges) {
        const auto decided =
            std::ranges::find_if(members.tests, [&](auto test) { return test.first == edge.guard; });
        if (decided != members.tests.end() && !decided->second) continue;
        if (seen.insert(edge.target).second) work.push_back(edge.target);
        if (decided != members.tests.end()) break;
        const bool counts = model_.flow.loop_headed_by(work[next]) != nullptr;
        if (!undecided && edge.guard && variation_[*edge.guard] == Variation::by_id && !counts)
          undecided = edge.guard;
      }
    }
    return undecided;
  }

  const Model& model_;
  Variations variation_;
};

}  // namespace

std::map<LocationId, ValueId> forks_before_barriers(const Model& model, Across across) {
  std::map<LocationId, ValueId> forks;
  for (const LocationId at : model.flow.order) {
    const std::optional<ValueId> barrier = barrier_in(model.kernel, at, across);
    for (std::vector<LocationId> work = barrier ? model.flow.controllers[at] : std::vector<LocationId>();
         !work.empty();) {
      const LocationId fork = work.back();
      work.pop_back();
      if (forks.emplace(fork, *barrier).second)
        std::ranges::copy(model.flow.controllers[fork], std::back_inserter(work));
    }
  }
  return forks;
}

Variations variation_of(const Model& model, Across across, const ValueSet& own) {
  return Spread(model, across, own).values;
}

std::vector<Phase> phases_of(const Model& model) {
  std::vector<Phase> phases(1);
  for (const LocationId at : model.flow.order)
    for (const ValueId id : model.kernel.locations[at].ops)
      if (ir::synchronises(model.kernel[id].code)) phases.push_back({id});
  const Splitter splitter(model);
  for (Phase& phase : phases) splitter.split(phase, {});
  return phases;
}

}  // namespace cldrift::symmetry
