// The driver still records each command, and so checks it. The order of recording respects every sync point.
// The types are written out here, since the extension's have changed between versions of the headers.
#include "command_buffers.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <string_view>
#include <utility>

#include "launches.h"

namespace cldrift::layer {
namespace {

using Command = std::function<cl_int(cl_command_queue, cl_uint, const cl_event*, cl_event*)>;
using Size = std::size_t;
using Sizes = const std::size_t*;
using Properties = const cl_ulong*;

struct Recording {
  cl_platform_id platform = nullptr;
  cl_command_queue queue = nullptr;
  unsigned references = 1;
  std::vector<Command> commands;
  bool is_whole = true;  // otherwise only the driver can run it
};

struct Known {
  std::map<void*, std::shared_ptr<Recording>> recordings;
  bool has_unknown_commands = false;
};
Known& known() { return the<Known>(); }

std::shared_ptr<Recording> recording_of(void* buffer) {
  const auto lock = locked();
  const auto found = known().recordings.find(buffer);
  return found != known().recordings.end() ? found->second : nullptr;
}

template <class Result = cl_int, class... Args>
Result call(cl_platform_id platform, const char* name, Args... args) {
  void* function = next().clGetExtensionFunctionAddressForPlatform(platform, name);
  return reinterpret_cast<Result (*)(Args...)>(function)(args...);
}

// Copies what a pointer among the arguments points to, since the command runs later.
template <class Value>
auto held(Value value) {
  if constexpr (std::is_same_v<Value, Sizes>)
    return [copy = Region{value[0], value[1], value[2]}] { return copy.data(); };
  else
    return [value] { return value; };
}

template <auto Member>
struct Copy {
  template <class... Args>
  static Command command(Args... args) {
    return [... values = held(args)](cl_command_queue queue, auto... events) {
      return (own().*Member)(queue, values()..., events...);
    };
  }
};

Bytes bytes_at(const void* start, Size size) {
  return {static_cast<const std::uint8_t*>(start), static_cast<const std::uint8_t*>(start) + size};
}

struct Fill {
  static Command command(cl_mem to, const void* pattern, Size width, Size offset, Size size) {
    return [=, bytes = bytes_at(pattern, width)](cl_command_queue queue, auto... events) {
      return own().clEnqueueFillBuffer(queue, to, bytes.data(), width, offset, size, events...);
    };
  }
  static Command command(cl_mem to, const void* colour, Sizes origin, Sizes region) {
    const bool is_depth =
        info<cl_image_format>(next().clGetImageInfo, to, CL_IMAGE_FORMAT).image_channel_order == CL_DEPTH;
    return [to, bytes = bytes_at(colour, is_depth ? 4 : 16), from = held(origin), extent = held(region)](
               cl_command_queue queue, auto... events) {
      return own().clEnqueueFillImage(queue, to, bytes.data(), from(), extent(), events...);
    };
  }
};

// A command keeps the arguments that its kernel had when it was recorded, so it gets a kernel of its own.
struct Run {
  static Command command(cl_kernel handle, cl_uint dimensions, Sizes offset, Sizes global, Sizes local) {
    const Kernel kernel = kernel_of(handle);
    auto* const program = info<cl_program>(next().clGetKernelInfo, handle, CL_KERNEL_PROGRAM);
    const std::shared_ptr<_cl_kernel> copy(
        own().clCreateKernel(program, kernel.signature->name.c_str(), nullptr), next().clReleaseKernel);
    if (copy == nullptr || kernel.pass_to(copy.get(), own()) != CL_SUCCESS) return nullptr;
    const auto listed = [&](Sizes sizes) {
      return [list = std::vector(sizes, sizes + (sizes != nullptr ? dimensions : 0))] {
        return list.empty() ? nullptr : list.data();
      };
    };
    return [copy, dimensions, from = listed(offset), all = listed(global), group = listed(local)](
               cl_command_queue queue, auto... events) {
      return own().clEnqueueNDRangeKernel(queue, copy.get(), dimensions, from(), all(), group(), events...);
    };
  }
};

// A function that records a command. `Args` lie between its properties, if it has any, and its sync points.
template <class Maker, class... Args>
struct Recorded {
  static inline std::string name;

  template <class... Front>
  static cl_int record(void* buffer, cl_command_queue queue, Front... properties, Args... args, cl_uint count,
                       const cl_uint* waits, cl_uint* point, void** mutable_handle) {
    const std::shared_ptr<Recording> recording = recording_of(buffer);
    if (!recording) return CL_INVALID_VALUE;
    const cl_int status = call(recording->platform, name.c_str(), buffer, queue, properties..., args...,
                               count, waits, point, mutable_handle);
    if (status != CL_SUCCESS) return status;
    recording->commands.push_back(Maker::command(args...));
    recording->is_whole &= recording->commands.back() && mutable_handle == nullptr;
    return status;
  }

  static void* address(std::string_view asked, bool has_properties) {
    (locked(), name.empty() ? void(name = asked) : void());
    using With =
        cl_int (*)(void*, cl_command_queue, Properties, Args..., cl_uint, const cl_uint*, cl_uint*, void**);
    const With with = [](void* buffer, cl_command_queue queue, Properties properties, Args... args,
                         cl_uint count, const cl_uint* waits, cl_uint* point, void** handle) {
      return record<Properties>(buffer, queue, properties, args..., count, waits, point, handle);
    };
    return has_properties ? reinterpret_cast<void*>(with) : reinterpret_cast<void*>(&record<>);
  }
};

void* create(cl_uint count, const cl_command_queue* queues, Properties properties, cl_int* status) {
  if (count == 0 || queues == nullptr) {
    if (status != nullptr) *status = CL_INVALID_VALUE;
    return nullptr;
  }
  auto* const device = info<cl_device_id>(next().clGetCommandQueueInfo, queues[0], CL_QUEUE_DEVICE);
  auto* const platform = info<cl_platform_id>(next().clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  void* buffer = call<void*>(platform, "clCreateCommandBufferKHR", count, queues, properties, status);
  const auto recording = std::make_shared<Recording>(Recording{platform, queues[0], 1, {}, count == 1});
  if (buffer != nullptr) (locked(), known().recordings[buffer] = recording);
  return buffer;
}

template <int Change>
cl_int count(void* buffer) {
  const std::shared_ptr<Recording> recording = recording_of(buffer);
  if (!recording) return CL_INVALID_VALUE;
  const unsigned left = (locked(), recording->references += Change);
  if (left == 0) (locked(), known().recordings.erase(buffer));
  return call(recording->platform, Change > 0 ? "clRetainCommandBufferKHR" : "clReleaseCommandBufferKHR",
              buffer);
}

cl_int enqueue(cl_uint queue_count, cl_command_queue* queues, void* buffer, cl_uint count,
               const cl_event* waits, cl_event* event) {
  const std::shared_ptr<Recording> recording = recording_of(buffer);
  if (!recording) return CL_INVALID_VALUE;
  if (!recording->is_whole || (locked(), known().has_unknown_commands))
    report_missed("a command buffer with several queues, or with commands that can change or are unknown");
  else if (!recording->commands.empty()) {
    cl_command_queue queue = queue_count > 0 && queues != nullptr ? queues[0] : recording->queue;
    cl_event last = nullptr;
    for (const Command& command : recording->commands) {
      cl_event done = nullptr;
      const cl_int status =
          last != nullptr ? command(queue, 1, &last, &done) : command(queue, count, waits, &done);
      if (last != nullptr) own().clReleaseEvent(last);
      if (status != CL_SUCCESS) return status;
      last = done;
    }
    if (event == nullptr) return own().clReleaseEvent(last);
    *event = last;
    return CL_SUCCESS;
  }
  return call(recording->platform, "clEnqueueCommandBufferKHR", queue_count, queues, buffer, count, waits,
              event);
}

// Version 0.9.5 of the extension gave properties to every command.
bool has_properties(cl_platform_id platform) {
  cl_device_id device = nullptr;
  next().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  return std::ranges::any_of(
      list_info<cl_name_version>(next().clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS_WITH_VERSION),
      [](const cl_name_version& extension) {
        return std::strcmp(extension.name, "cl_khr_command_buffer") == 0 &&
               extension.version >= CL_MAKE_VERSION(0, 9, 5);
      });
}

// Null for a function that the layer leaves alone.
void* replacement(cl_platform_id platform, std::string_view name) {
  if (name == "clCreateCommandBufferKHR") return reinterpret_cast<void*>(create);
  if (name == "clRetainCommandBufferKHR") return reinterpret_cast<void*>(count<1>);
  if (name == "clReleaseCommandBufferKHR") return reinterpret_cast<void*>(count<-1>);
  if (name == "clEnqueueCommandBufferKHR") return reinterpret_cast<void*>(enqueue);
  if (name == "clCommandNDRangeKernelKHR")
    return Recorded<Run, cl_kernel, cl_uint, Sizes, Sizes, Sizes>::address(name, true);
  const std::map<std::string_view, void* (*)(std::string_view, bool)> commands{
      {"clCommandFillBufferKHR", Recorded<Fill, cl_mem, const void*, Size, Size, Size>::address},
      {"clCommandFillImageKHR", Recorded<Fill, cl_mem, const void*, Sizes, Sizes>::address},
      {"clCommandCopyBufferKHR",
       Recorded<Copy<&Table::clEnqueueCopyBuffer>, cl_mem, cl_mem, Size, Size, Size>::address},
      {"clCommandCopyBufferRectKHR", Recorded<Copy<&Table::clEnqueueCopyBufferRect>, cl_mem, cl_mem, Sizes,
                                              Sizes, Sizes, Size, Size, Size, Size>::address},
      {"clCommandCopyBufferToImageKHR",
       Recorded<Copy<&Table::clEnqueueCopyBufferToImage>, cl_mem, cl_mem, Size, Sizes, Sizes>::address},
      {"clCommandCopyImageKHR",
       Recorded<Copy<&Table::clEnqueueCopyImage>, cl_mem, cl_mem, Sizes, Sizes, Sizes>::address},
      {"clCommandCopyImageToBufferKHR",
       Recorded<Copy<&Table::clEnqueueCopyImageToBuffer>, cl_mem, cl_mem, Sizes, Sizes, Size>::address}};
  if (const auto found = commands.find(name); found != commands.end())
    return found->second(name, has_properties(platform));
  if ((name.starts_with("clCommand") && !name.starts_with("clCommandBarrier")) ||
      name.starts_with("clRemapCommand"))
    (locked(), known().has_unknown_commands = true);
  return nullptr;
}

}  // namespace

void watch_command_buffers() {
  own().clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
    void* real = next().clGetExtensionFunctionAddressForPlatform(platform, name);
    void* wrapped = real != nullptr ? replacement(platform, name) : nullptr;
    return wrapped != nullptr ? wrapped : real;
  };
}

}  // namespace cldrift::layer
