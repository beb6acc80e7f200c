// Both builds have one graph of locations, and pair up their decisions in order. The two of a pair are the
// same operation on operands that pair up in turn, down to constants, ids and memory that neither build
// writes. By induction over a run, `ieee` then gives both the same values there.
#include "checker/prove/same_decisions.h"

#include <algorithm>
#include <set>

#include "checker/dependence.h"
#include "ir/same_code.h"

namespace cldrift::checker {
namespace {

using ir::Opcode;

class Pairing {
 public:
  Pairing(const Model& first, const Model& second) : models_{&first, &second} {}

  bool holds() {
    const ir::Kernel& a = models_[0]->kernel;
    const ir::Kernel& b = models_[1]->kernel;
    if (a.locations.size() != b.locations.size() || a.required_local_size != b.required_local_size ||
        a.required_sub_group_size != b.required_sub_group_size ||
        !std::ranges::equal(a.objects, b.objects, ir::same_object))
      return false;
    for (const ir::LocationId at : a.locations.ids())
      if (!pair_up(a.locations[at], b.locations[at])) return false;
    while (!work_.empty()) {
      const std::array<ValueId, 2> ids = work_.back();
      work_.pop_back();
      if (paired_.insert(ids).second && !follow(ids)) return false;
    }
    return true;
  }

 private:
  // The values by which a location branches, picks an element or a texel, or makes something whole.
  static std::vector<ValueId> decisions_in(const ir::Kernel& kernel, const ir::Location& location) {
    std::vector<ValueId> values;
    for (const ValueId id : location.ops) {
      const ir::Op& op = kernel[id];
      if (is_discrete(op) || ir::synchronises(op.code) || op.code == Opcode::unsupported)
        values.push_back(id);
      if (ir::accesses_by_pointer(op.code)) values.push_back(op.args[0]);
      if (op.code == Opcode::image_read || op.code == Opcode::image_write)
        values.insert(values.end(), op.args.begin() + 2, op.args.end());
    }
    for (const ir::Edge& edge : location.edges)
      if (edge.guard) values.push_back(*edge.guard);
    return values;
  }

  bool pair_up(const ir::Location& a, const ir::Location& b) {
    return std::ranges::equal(a.edges, b.edges, {}, &ir::Edge::target, &ir::Edge::target) &&
           pair_up(decisions_in(models_[0]->kernel, a), decisions_in(models_[1]->kernel, b));
  }

  bool pair_up(const std::vector<ValueId>& a, const std::vector<ValueId>& b) {
    if (a.size() != b.size()) return false;
    for (std::size_t i = 0; i < a.size(); ++i) work_.push_back({a[i], b[i]});
    return true;
  }

  bool reads_what_is_written(std::size_t side, const ir::Op& op) const {
    return ir::reads_memory(op.code) &&
           std::ranges::any_of(models_.at(side)->flow.targets[op.args[0]], [&](ir::ObjectId object) {
             return !models_[0]->flow.writers[object].empty() || !models_[1]->flow.writers[object].empty();
           });
  }

  bool follow(std::array<ValueId, 2> ids) {
    const auto& [first, second] = models_;
    const ir::Op& a = first->kernel[ids[0]];
    const ir::Op& b = second->kernel[ids[1]];
    return ir::same_operation(a, b) && a.code != Opcode::unsupported &&
           first->flow.home[ids[0]] == second->flow.home[ids[1]] && !reads_what_is_written(0, a) &&
           !reads_what_is_written(1, b) && pair_up(first->flow.sources[ids[0]], second->flow.sources[ids[1]]);
  }

  std::array<const Model*, 2> models_;
  std::vector<std::array<ValueId, 2>> work_;
  std::set<std::array<ValueId, 2>> paired_;
};

}  // namespace

bool take_same_decisions(const Model& first, const Model& second) { return Pairing(first, second).holds(); }

}  // namespace cldrift::checker
