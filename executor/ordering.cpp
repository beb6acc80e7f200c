#include "executor/ordering.h"

#include <algorithm>

namespace cldrift::executor {
namespace {

using ir::MemoryOrder;
using ir::Scope;

constexpr std::array scopes{Scope::sub_group, Scope::work_group, Scope::device};

bool acquires(const ir::Op& op) {
  return op.order != MemoryOrder::relaxed && op.order != MemoryOrder::release;
}
bool releases(const ir::Op& op) {
  return op.order != MemoryOrder::relaxed && op.order != MemoryOrder::acquire;
}
std::size_t slot(Scope scope) { return static_cast<std::size_t>(scope); }

}  // namespace

Ordering::Ordering(const ir::Kernel& kernel)
    : signals_(kernel.contains(ir::Opcode::atomic) && std::ranges::any_of(kernel.ops, [](const ir::Op& op) {
                 return op.code == ir::Opcode::barrier ? op.fence_scope == Scope::device : acquires(op);
               })) {}

bool Ordering::fences(const ir::Op& op, std::size_t space) {
  return (op.mask & (space == 0 ? ir::local_fence : ir::global_fence | ir::image_fence)) != 0;
}

void Ordering::begin_run(Item group_size, unsigned sub_group_size) {
  group_size_ = group_size;
  sub_group_size_ = sub_group_size;
  time_ = 1;
  work = 0;
  released_.clear();
}

void Ordering::begin_group(Item first) {
  group_start_ = first - first % group_size_;
  group_fenced_ = {};
  sub_group_fenced_.clear();
  group_acquired_ = {};
  knowledge_.clear();
}

bool Ordering::is_ordered(Visit visit, std::size_t space) const {
  if (visit.item - group_start_ < group_size_) {
    const std::size_t sub_group = sub_group_of(item_);
    if (visit.time <= group_fenced_[space] ||
        (sub_group_of(visit.item) == sub_group && sub_group < sub_group_fenced_.size() &&
         visit.time <= sub_group_fenced_[sub_group][space]))
      return true;
  }
  const auto knows = [&](const Clock& clock) {
    return visit.item < clock.size() && visit.time <= clock[visit.item];
  };
  const auto own = knowledge_.find(item_);
  return knows(group_acquired_[space]) || (own != knowledge_.end() && knows(own->second[space].acquired));
}

void Ordering::join(Clock& into, const Clock& from) {
  into.resize(std::max(into.size(), from.size()));
  for (std::size_t i = 0; i < from.size(); ++i) into[i] = std::max(into[i], from[i]);
  work += from.size() / 8;
}

// All that has happened before this point of the running work-item.
Ordering::Clock Ordering::release(std::size_t space) {
  Clock clock(group_start_ + group_size_);
  std::fill(clock.begin() + group_start_, clock.end(), group_fenced_[space]);
  if (const std::size_t own = sub_group_of(item_); own < sub_group_fenced_.size())
    for (Item lane = first_of(Scope::sub_group); lane < clock.size() && sub_group_of(lane) == own; ++lane)
      clock[lane] = std::max(clock[lane], sub_group_fenced_[own][space]);
  clock[item_] = time_++;
  join(clock, group_acquired_[space]);
  join(clock, knowledge_[item_][space].acquired);
  return clock;
}

Item Ordering::first_of(Scope scope) const {
  if (scope == Scope::sub_group) return item_ - (item_ - group_start_) % sub_group_size_;
  return scope == Scope::work_group ? group_start_ : 0;
}

void Ordering::barrier(const ir::Op& op, Item member) {
  const std::size_t sub_group = sub_group_of(member);
  if (op.scope == Scope::sub_group)
    sub_group_fenced_.resize(std::max(sub_group_fenced_.size(), sub_group + 1));
  for (std::size_t space = 0; space < 2; ++space)
    if (fences(op, space))
      (op.scope == Scope::sub_group ? sub_group_fenced_[sub_group] : group_fenced_)[space] = time_;
  ++time_;
  if (!signals_) return;
  const auto is_member = [&](Item item) {
    return op.scope != Scope::sub_group || sub_group_of(item) == sub_group;
  };
  for (item_ = group_start_; item_ - group_start_ < group_size_; ++item_) {
    if (!is_member(item_)) continue;
    if (op.fence_scope == Scope::device) fence(op, Scope::device);
    const auto own = knowledge_.find(item_);
    for (std::size_t space = 0; space < 2 && own != knowledge_.end(); ++space)
      if (fences(op, space)) join(group_acquired_[space], own->second[space].acquired);
  }
}

void Ordering::fence(const ir::Op& op) {
  if (signals_) fence(op, op.scope);
}

void Ordering::fence(const ir::Op& op, Scope scope) {
  for (std::size_t space = 0; space < 2; ++space) {
    if (!fences(op, space)) continue;
    Knowledge& own = knowledge_[item_][space];
    for (const Scope within : scopes)
      if (within <= scope && acquires(op)) join(own.acquired, own.seen[slot(within)]);
    for (const Scope within : scopes)
      if (within <= scope && releases(op)) own.fenced[slot(within)] = release(space);
  }
}

// Two operations synchronise within the narrower of their scopes. An atomic orders the space that it lies in;
// a fence, the spaces that it names.
void Ordering::atomic(const ir::Op& op, Bits address, ir::Space where, bool wrote) {
  if (!signals_) return;
  const Scope widest = where == ir::Space::local ? std::min(op.scope, Scope::work_group) : op.scope;
  for (std::size_t space = 0; space < 2; ++space) {
    const bool own_space = space == index_of(where) || op.order == MemoryOrder::seq_cst;
    Knowledge& own = knowledge_[item_][space];
    for (const Scope scope : scopes)
      if (scope <= widest)
        join(own_space && acquires(op) ? own.acquired : own.seen[slot(scope)],
             released_[{address, scope, first_of(scope)}][space]);
    if (!wrote) continue;
    const Clock fresh = own_space && releases(op) ? release(space) : Clock{};
    for (const Scope scope : scopes)
      if (scope <= widest)
        join(released_[{address, scope, first_of(scope)}][space],
             fresh.empty() ? own.fenced[slot(scope)] : fresh);
  }
}

}  // namespace cldrift::executor
