// How a platform orders the work-items of a launch.
#pragma once

#include <cstdint>

namespace cldrift::fp_models {

// Of the groups in a launch, and of the work-items in a group.
enum class Arrival : std::uint8_t { forward, backward, odd_first };
// How a collective joins its values.
enum class Joining : std::uint8_t { serial, tree, backward };

inline constexpr unsigned narrowest_sub_group = 8;
inline constexpr unsigned widest_sub_group = 64;

// By default, work-items run one at a time and in order, each until it has to wait.
struct Schedule {
  Arrival arrival = Arrival::forward;
  Joining joining = Joining::serial;
  std::uint8_t sub_group_size = 0;  // zero leaves it to the executor
  // Only a kernel that races can tell these from the default.
  bool lock_step = false;    // the lanes of a sub-group take each shared access together
  bool stale_reads = false;  // a read misses the last write, unless that happened before it

  // Whether a kernel that does not race can tell it from the default.
  bool reorders() const {
    return arrival != Arrival::forward || joining != Joining::serial || sub_group_size != 0;
  }
  bool operator==(const Schedule&) const = default;
};

}  // namespace cldrift::fp_models
