// As much of OpenCL as the check and the benchmark of cldrift_math.h need. Every failure throws.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <CL/cl.h>

namespace cldrift::math {

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;
using Memory = Owned<cl_mem>;
using Program = Owned<cl_program>;

// The value of a kernel's parameter, which has to outlive the launch.
struct Argument {
  Argument(const cl_uint& number) : size(sizeof number), number_at(&number) {}
  Argument(const Memory& memory) : size(sizeof(cl_mem)), handle(memory.get()) {}

  std::size_t size;
  const cl_uint* number_at = nullptr;
  cl_mem handle = nullptr;
};

class Device {
 public:
  // The first device of each platform whose name holds `part`.
  static std::vector<Device> matching(const std::string& part);

  const std::string& name() const { return name_; }
  // The source is put after cldrift_math.h.
  Program build(const std::string& source, const std::string& options) const;
  Memory buffer(std::size_t bytes) const;
  Memory square_image(std::size_t side, std::span<float> rgba) const;
  void write(const Memory& memory, std::span<const std::byte> bytes) const;
  void read(const Memory& memory, std::span<std::byte> bytes) const;
  // Runs a kernel in groups of 64, and returns the seconds that it took on the device.
  double launch(const Program& program, const std::string& kernel, std::size_t items,
                const std::vector<Argument>& arguments) const;

 private:
  Device(cl_device_id id, std::string name);

  cl_device_id id_;
  std::string name_;
  Owned<cl_context> context_;
  Owned<cl_command_queue> queue_;
};

}  // namespace cldrift::math
