// The contents of a buffer or an image, on their way from the device. One thread at a time may use these.
#pragma once

#include <functional>

#include "memory.h"

namespace cldrift::layer {

// So many bytes are on their way before the host has to wait.
inline constexpr std::size_t usual_pending_bytes = std::size_t{16} << 20;

// The contents of a buffer, or the texels of an image.
struct Snapshot {
  bool is_lost = false;
  std::span<const std::uint8_t> bytes;
  std::string shape;  // of an image, as are the rest
  std::string channel_type;
  unsigned exact_channels = 0;
  bool is_raw = false;  // its format is packed or sRGB, so the bytes are as the device has them
};

struct Pending {
  std::function<void(const Snapshot&)> take;
  cl_event done = nullptr;  // null if it was not started, or could not be
  std::size_t size = 0;
  std::unique_ptr<std::uint8_t[]> bytes;
  std::optional<cl_image_format> format;
  std::string shape;

  // Even the smallest holds an event.
  std::size_t cost() const { return std::max<std::size_t>(size, 4096); }
  void start(cl_command_queue queue, const Memory& memory, const Events& waits);
  // Calls `take`, and lets go of the event and the bytes.
  void deliver(bool has_arrived);
};

}  // namespace cldrift::layer
