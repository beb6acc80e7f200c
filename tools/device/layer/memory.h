// The host's buffers and images: which bytes they share, and which kernels may have written those.
#pragma once

#include <memory>

#include "programs.h"

namespace cldrift::layer {

// An argument of an earlier launch, with the bytes that the host has not overwritten since.
struct User {
  std::shared_ptr<const Signature> kernel;
  cl_uint index = 0;
  std::size_t begin = 0;
  std::size_t end = 0;
  bool is_whole = true;  // otherwise it had only some of them
};

// What a buffer shares with its sub-buffers, and with the images that are made of it. All of it is under
// `locked`.
struct Storage {
  std::vector<User> users;    // the latest first
  std::uint64_t version = 1;  // it grows whenever the bytes may change
};

// Where a trace has the contents of a buffer or an image.
struct Stored {
  std::uint64_t version = 0;
  std::string shape;
  std::string place;
  std::uint64_t digest = 0;
  bool lasts = false;
};

struct Memory {
  cl_mem handle = nullptr;
  bool is_buffer = true;
  std::shared_ptr<Storage> storage;
  std::size_t begin = 0;
  std::size_t end = 0;
  Stored stored;

  bool overlaps(const Memory& other) const {
    return storage == other.storage && begin < other.end && other.begin < end;
  }
};

// Null for any other argument, and for a NULL buffer. A driver that describes its kernels' parameters also
// shows which are buffers from an entry point that the layer does not see.
std::shared_ptr<Memory> memory_of(const Parameter& parameter, const Argument& argument);

// Those that share some of its bytes, the latest first.
std::vector<User> users_of(const Memory& memory);
void add_user(const Memory& memory, const std::shared_ptr<const Signature>& kernel, cl_uint index);

// The size of an image along each of its dimensions.
std::vector<std::size_t> shape_of(cl_mem image);

// OpenCL leaves the contents of new memory open. With `clears`, they are zeros, and so alike in every run.
void watch_memory(bool clears);

}  // namespace cldrift::layer
