// Which accesses happen before which: by barriers, and by releases and acquires (API specification, "Memory
// Ordering Rules"). Where it simplifies, it orders more, so a race that it finds is one.
#pragma once

#include <array>
#include <map>
#include <tuple>
#include <vector>

#include "executor/run.h"

namespace cldrift::executor {

struct Visit {
  Item item = 0;
  std::uint32_t time = 0;  // zero: never
};

class Ordering {
 public:
  explicit Ordering(const ir::Kernel& kernel);

  void begin_run(Item group_size, unsigned sub_group_size);
  void begin_group(Item first);
  void switch_to(Item item) { item_ = item; }

  Visit now() const { return {item_, time_}; }
  bool precedes(Visit visit, ir::Space space) const {
    return visit.time == 0 || visit.item == item_ || is_ordered(visit, index_of(space));
  }

  // The group, or the sub-group of `member`, passes a barrier.
  void barrier(const ir::Op& op, Item member);
  void fence(const ir::Op& op);
  void atomic(const ir::Op& op, Bits address, ir::Space space, bool wrote);

  std::uint64_t work = 0;  // in steps

 private:
  // Local and global memory are ordered apart.
  template <class T>
  using BySpace = std::array<T, 2>;
  static std::size_t index_of(ir::Space space) { return space == ir::Space::local ? 0 : 1; }
  static bool fences(const ir::Op& op, std::size_t space);

  // For each work-item, the time up to which its accesses are known to have happened.
  using Clock = std::vector<std::uint32_t>;
  using ByScope = std::array<Clock, 4>;
  struct Knowledge {
    Clock acquired;
    ByScope seen;    // by relaxed reads; an acquire fence makes it count
    ByScope fenced;  // at release fences; a relaxed write passes it on
  };

  bool is_ordered(Visit visit, std::size_t space) const;
  void join(Clock& into, const Clock& from);
  Clock release(std::size_t space);
  void fence(const ir::Op& op, ir::Scope scope);
  std::size_t sub_group_of(Item item) const { return (item - group_start_) / sub_group_size_; }
  Item first_of(ir::Scope scope) const;

  bool signals_;  // whether an atomic can order anything
  Item group_size_ = 1;
  unsigned sub_group_size_ = 1;
  Item group_start_ = 0;
  Item item_ = 0;
  std::uint32_t time_ = 1;
  BySpace<std::uint32_t> group_fenced_{};
  std::vector<BySpace<std::uint32_t>> sub_group_fenced_;
  BySpace<Clock> group_acquired_;
  std::map<Item, BySpace<Knowledge>> knowledge_;
  // What has been released through an address, to one instance of a scope.
  std::map<std::tuple<Bits, ir::Scope, Item>, BySpace<Clock>> released_;
};

}  // namespace cldrift::executor
