// Each holder has to acquire and to release, by the order of its atomics or by fences (OpenCL API, "Memory
// Ordering Rules"). One that does not would break the chain from the holders before it to those after it.
#include "symmetry/locks.h"

#include <algorithm>
#include <map>

#include "ir/async_copy.h"

namespace cldrift::symmetry {
namespace {

using fp_models::Model;
using ir::Combine;
using ir::MemoryOrder;
using ir::Opcode;

bool acquires(const ir::Op& op) {
  return op.order != MemoryOrder::relaxed && op.order != MemoryOrder::release && op.name != "write_mem_fence";
}
bool releases(const ir::Op& op) {
  return op.order != MemoryOrder::relaxed && op.order != MemoryOrder::acquire && op.name != "read_mem_fence";
}

bool is_always_zero(const Model& model, ValueId value, const ir::Loop& loop) {
  const auto is_zero = [&](const Origin& origin) {
    return origin.op && model.kernel.constant(*origin.op) == 0;
  };
  const Origin origin = origin_of(model, value);
  const std::vector<Origin> entries = origins_on_entry(model, origin, loop);
  return is_zero(origin) || (!entries.empty() && std::ranges::all_of(entries, is_zero));
}

// The loop ends with the trip that turns a zero into something else, and no trip writes a zero.
bool takes_lock(const Model& model, const Spin& spin) {
  const ir::Op& op = model.kernel[spin.atomic];
  return spin.compares_bits && model.kernel.constant(op.args[0]) &&
         model.kernel.constant(op.args[1]).value_or(0) != 0 &&
         is_always_zero(model, spin.awaited, *spin.loop) &&
         (op.combine == Combine::replace ||
          (op.combine == Combine::compare_exchange && is_always_zero(model, op.args[2], *spin.loop)));
}

// Follows one work-item along every path, and says whether it keeps to the protocol.
class Protocol {
 public:
  Protocol(const Model& model, const std::vector<Spin>& takers, ir::Scope scope)
      : model_(model), kernel_(model.kernel), takers_(takers), lock_{.scope = scope} {}

  std::optional<Lock> check() {
    if (!sort_writes()) return std::nullopt;
    std::set<std::pair<ir::LocationId, State>> seen{{ir::Kernel::entry, State::free}};
    for (std::vector work(seen.begin(), seen.end()); !work.empty();) {
      auto [at, state] = work.back();
      work.pop_back();
      const ir::Location& location = kernel_.locations[at];
      for (const ValueId id : location.ops) state = after(id, state);
      if (state == State::broken || (location.edges.empty() && state != State::free)) return std::nullopt;
      for (const ir::Edge& edge : location.edges)
        if (const std::pair next{edge.target, after(at, edge, state)}; seen.insert(next).second)
          work.push_back(next);
    }
    for (const ValueId id : unguarded_) lock_.guarded.erase(id);
    return lock_;
  }

 private:
  enum class State : std::uint8_t {
    free,
    taken,     // but not yet acquired
    held,      // with accesses that are not yet released
    released,  // by a fence
    broken,
  };

  bool is_taker(ValueId id) const { return std::ranges::count(takers_, id, &Spin::atomic) != 0; }

  // A plain store may set up a lock in local memory. Unless it races, a barrier parts it from all the
  // atomics, and nothing holds the lock at a barrier.
  bool sort_writes() {
    const ir::Op& first = kernel_[takers_[0].atomic];
    if (model_.flow.targets[first.args[0]].size() != 1) return false;
    space_ = kernel_.objects[model_.flow.targets[first.args[0]][0]].space;
    // Another group may hold it in between, and its `atomic_store` would end the release sequence.
    if (space_ == ir::Space::global && lock_.scope == ir::Scope::work_group &&
        kernel_.language_version >= 200)
      return false;
    for (const ValueId id : ir::writes_seen_by(kernel_, model_.flow, takers_[0].atomic)) {
      const ir::Op& op = kernel_[id];
      if (op.code == Opcode::atomic && op.combine == Combine::keep) continue;
      if (op.code == Opcode::store && space_ == ir::Space::local) {
        set_ups_.insert(id);
        continue;
      }
      const bool frees = op.combine == Combine::replace && kernel_.constant(op.args[1]) == 0;
      if (op.code != Opcode::atomic || kernel_.constant(op.args[0]) != kernel_.constant(first.args[0]) ||
          op.type != first.type || op.scope < lock_.scope || !(frees || is_taker(id)))
        return false;
      lock_.atomics.push_back(id);
    }
    return true;
  }

  State after(ir::LocationId from, const ir::Edge& edge, State state) const {
    const auto taker = std::ranges::find(takers_, from, &Spin::exit);
    if (taker == takers_.end() || taker->loop->contains[edge.target]) return state;
    if (state != State::free) return State::broken;
    return acquires(kernel_[taker->atomic]) ? State::held : State::taken;
  }

  State after_fence(const ir::Op& op, State state) const {
    const ir::FenceFlag flag = space_ == ir::Space::local ? ir::local_fence : ir::global_fence;
    if (op.mask == ir::unknown_fences || (op.mask & flag) == 0 || op.scope < lock_.scope) return state;
    if (state == State::taken && acquires(op)) state = State::held;
    return state == State::held && releases(op) ? State::released : state;
  }

  State after(ValueId id, State state) {
    const ir::Op& op = kernel_[id];
    if (state == State::broken) return state;
    if (op.code == Opcode::fence) return after_fence(op, state);
    if (ir::synchronises(op.code) || set_ups_.contains(id) || op.name == ir::async_copy) {
      unguarded_.insert(id);
      return state == State::free ? state : State::broken;
    }
    if (!is_taker(id) && std::ranges::count(lock_.atomics, id) != 0)
      return state == State::released || (state == State::held && releases(op)) ? State::free : State::broken;
    const auto is_beside_lock = [&](ir::ObjectId object) { return kernel_.objects[object].space == space_; };
    if ((op.code != Opcode::load && op.code != Opcode::store) ||
        !std::ranges::all_of(model_.flow.targets[op.args[0]], is_beside_lock) ||
        ir::writes_seen_by(kernel_, model_.flow, id).empty())
      return state;
    const bool is_inside = state == State::held || state == State::released;
    (is_inside ? lock_.guarded : unguarded_).insert(id);
    return is_inside ? State::held : state;
  }

  const Model& model_;
  const ir::Kernel& kernel_;
  const std::vector<Spin>& takers_;
  Lock lock_;
  ir::Space space_ = ir::Space::global;
  std::set<ValueId> set_ups_;
  std::set<ValueId> unguarded_;
};

}  // namespace

std::vector<Lock> locks_in(const Model& model) {
  std::map<ir::Bits, std::vector<Spin>> takers;
  for (const Spin& spin : spins_in(model))
    if (takes_lock(model, spin)) takers[model.kernel[model.kernel[spin.atomic].args[0]].bits].push_back(spin);
  std::vector<Lock> locks;
  for (const auto& [address, spins] : takers)
    for (const ir::Scope scope : {ir::Scope::work_group, ir::Scope::device})
      if (std::optional<Lock> lock = Protocol(model, spins, scope).check()) locks.push_back(std::move(*lock));
  return locks;
}

}  // namespace cldrift::symmetry
