// What is known of the host's programs and kernels, and of the arguments that it has set.
#pragma once

#include <memory>

#include "contents.h"
#include "dispatch.h"

namespace cldrift::layer {

struct Built {
  std::string name;   // by which records refer to it; "-" if its source was not seen
  std::string lines;  // those that describe it, and the units that it was linked from
};

struct Parameter {
  // Where the driver does not tell, it is `unknown`.
  enum class Passing : std::uint8_t { unknown, value, local, memory, read_only_memory };

  Passing passing = Passing::unknown;
  std::string name;
  std::string type;

  bool is_memory() const { return passing == Passing::memory || passing == Passing::read_only_memory; }
};

struct Signature {
  std::shared_ptr<const Built> program;
  std::string name;
  std::vector<Parameter> parameters;
};

struct Argument {
  enum class Kind : std::uint8_t { unseen, bytes, size, shared_pointer };

  Kind kind = Kind::unseen;
  Bytes bytes;
  std::size_t size = 0;
  const void* pointer = nullptr;

  // Null unless the bytes are as many as a handle has.
  void* handle() const;
  // The bytes, but for a sampler its CLK_ flags.
  Bytes value() const;
};

struct Kernel {
  std::shared_ptr<const Signature> signature;  // null for a kernel that the layer does not know
  std::vector<Argument> arguments;

  // Sets these arguments of another kernel.
  cl_int pass_to(cl_kernel other, const Table& table) const;
};

Kernel kernel_of(cl_kernel handle);

void watch_programs();

}  // namespace cldrift::layer
