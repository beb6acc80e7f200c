#include "tests/math/opencl.h"

#include <fstream>
#include <iterator>
#include <stdexcept>

namespace cldrift::math {
namespace {

void require(cl_int status, const std::string& call) {
  if (status != CL_SUCCESS) throw std::runtime_error(call + " failed with " + std::to_string(status));
}

// Calls one of the clCreate functions, whose last parameter takes the status.
template <class Create, class Release, class... Arguments>
auto create(const std::string& what, Create make, Release release, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  auto* handle = make(arguments..., &status);
  require(status, "making " + what);
  return Owned<decltype(handle)>(handle, release);
}

// Calls one of the clGet...Info functions for a string.
template <class Get, class... Arguments>
std::string text_from(Get get, Arguments... arguments) {
  std::size_t size = 0;
  require(get(arguments..., 0, nullptr, &size), "a query");
  std::string text(size, '\0');
  require(get(arguments..., size, text.data(), nullptr), "a query");
  return text.substr(0, text.find('\0'));
}

}  // namespace

std::vector<Device> Device::matching(const std::string& part) {
  cl_uint count = 0;
  require(clGetPlatformIDs(0, nullptr, &count), "clGetPlatformIDs");
  std::vector<cl_platform_id> platforms(count);
  require(clGetPlatformIDs(count, platforms.data(), nullptr), "clGetPlatformIDs");
  std::vector<Device> devices;
  for (cl_platform_id platform : platforms) {
    std::string name = text_from(clGetPlatformInfo, platform, CL_PLATFORM_NAME);
    if (name.find(part) == std::string::npos) continue;
    cl_device_id id = nullptr;
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, nullptr), "clGetDeviceIDs");
    name += ' ' + text_from(clGetDeviceInfo, id, CL_DRIVER_VERSION);
    devices.push_back(Device(id, name + " on " + text_from(clGetDeviceInfo, id, CL_DEVICE_NAME)));
  }
  if (devices.empty()) throw std::runtime_error("no platform's name holds '" + part + "'");
  return devices;
}

Device::Device(cl_device_id id, std::string name)
    : id_(id),
      name_(std::move(name)),
      context_(create("a context", clCreateContext, clReleaseContext, nullptr, 1, &id, nullptr, nullptr)),
      queue_(create("a queue", clCreateCommandQueue, clReleaseCommandQueue, context_.get(), id,
                    CL_QUEUE_PROFILING_ENABLE)) {}

Program Device::build(const std::string& source, const std::string& options) const {
  // The header is pasted, since some runtimes' caches do not notice a change to an included file.
  std::ifstream file(CLDRIFT_MATH_DIR "/cldrift_math.h");
  const std::string whole = std::string(std::istreambuf_iterator<char>(file), {}) + source;
  const char* text = whole.c_str();
  Program program =
      create("a program", clCreateProgramWithSource, clReleaseProgram, context_.get(), 1, &text, nullptr);
  if (clBuildProgram(program.get(), 1, &id_, options.c_str(), nullptr, nullptr) != CL_SUCCESS)
    throw std::runtime_error(text_from(clGetProgramBuildInfo, program.get(), id_, CL_PROGRAM_BUILD_LOG));
  return program;
}

Memory Device::buffer(std::size_t bytes) const {
  return create("a buffer", clCreateBuffer, clReleaseMemObject, context_.get(), CL_MEM_READ_WRITE, bytes,
                nullptr);
}

Memory Device::square_image(std::size_t side, std::span<float> rgba) const {
  const cl_image_format format{CL_RGBA, CL_FLOAT};
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE2D;
  shape.image_width = shape.image_height = side;
  return create("an image", clCreateImage, clReleaseMemObject, context_.get(),
                CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &shape, rgba.data());
}

void Device::write(const Memory& memory, std::span<const std::byte> bytes) const {
  require(clEnqueueWriteBuffer(queue_.get(), memory.get(), CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr,
                               nullptr),
          "clEnqueueWriteBuffer");
}

void Device::read(const Memory& memory, std::span<std::byte> bytes) const {
  require(clEnqueueReadBuffer(queue_.get(), memory.get(), CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr,
                              nullptr),
          "clEnqueueReadBuffer");
}

double Device::launch(const Program& program, const std::string& kernel, std::size_t items,
                      const std::vector<Argument>& arguments) const {
  const auto made = create(kernel, clCreateKernel, clReleaseKernel, program.get(), kernel.c_str());
  for (cl_uint index = 0; const Argument& argument : arguments) {
    const void* value = argument.handle ? static_cast<const void*>(&argument.handle) : argument.number_at;
    require(clSetKernelArg(made.get(), index++, argument.size, value), "clSetKernelArg");
  }
  const std::size_t group = 64;
  cl_event event = nullptr;
  require(clEnqueueNDRangeKernel(queue_.get(), made.get(), 1, nullptr, &items, &group, 0, nullptr, &event),
          kernel);
  const Owned<cl_event> owner(event, clReleaseEvent);
  require(clWaitForEvents(1, &event), kernel);
  const auto time_of = [&](cl_profiling_info moment) {
    cl_ulong nanoseconds = 0;
    require(clGetEventProfilingInfo(event, moment, sizeof nanoseconds, &nanoseconds, nullptr), "profiling");
    return nanoseconds;
  };
  return (time_of(CL_PROFILING_COMMAND_END) - time_of(CL_PROFILING_COMMAND_START)) * 1e-9;
}

}  // namespace cldrift::math
