// Which bytes of its buffers a recorded launch may touch, on any platform and whatever the buffers hold.
#pragma once

#include <functional>
#include <span>

#include "devices/records.h"
#include "ir/flow.h"

namespace cldrift::devices {

struct Touch {
  ir::ObjectId object{};
  std::optional<std::int64_t> offset;  // none if it hangs on data
  unsigned size = 0;
  bool writes = false;
  std::uint64_t item = 0;  // the work-items of each launch get new numbers
  std::uint64_t launch = 0;
  bool is_certain = false;  // a store that is made there, whatever the buffers hold
};

enum class Order : std::uint8_t {
  any,
  kept,  // a work-item's read that may follow one of its writes is also shown after that write
};

// Shows each access to a buffer or an image, but perhaps not a read of what the work-item has just written.
// False if the launches are too large, or take too many paths, to show all.
bool for_each_touch(const ir::Kernel& kernel, const ir::Flow& flow, std::span<const Records::Call> calls,
                    Order order, const std::function<void(const Touch&)>& visit);

// The bytes of each buffer that every one of these launches overwrites, as far as that can be shown.
std::map<ir::ObjectId, std::vector<bool>> bytes_overwritten(const ir::Kernel& kernel, const ir::Flow& flow,
                                                            std::span<const Records::Call> calls);

}  // namespace cldrift::devices
