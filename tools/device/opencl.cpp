#include "opencl.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <stdexcept>

namespace cldrift::device {
namespace {

using Kind = Argument::Kind;

// Zeros behind every buffer. A device that takes a path of its own then stays in memory that it owns.
constexpr std::size_t margin = 1024;
constexpr std::size_t max_log = 2000;

void check(cl_int status, const std::string& what) {
  if (status != CL_SUCCESS)
    throw std::runtime_error(what + " failed with OpenCL error " + std::to_string(status));
}

// Calls a clCreate function, and gives its result an owner.
template <class Create, class Release, class... Args>
auto own(const std::string& what, Create create, Release release, Args... args) {
  cl_int status = CL_SUCCESS;
  auto* handle = create(args..., &status);
  check(status, what);
  return std::shared_ptr<std::remove_pointer_t<decltype(handle)>>(handle, release);
}

template <class Get, class... Args>
std::string text_of(Get get, Args... args) {
  std::size_t size = 0;
  get(args..., 0, nullptr, &size);
  std::string text(size + 1, '\0');
  get(args..., size, text.data(), nullptr);
  text.resize(text.find('\0'));
  return text;
}

cl_uint constant_named(const std::string& name) {
  static const std::map<std::string, cl_uint> constants{{"CL_RGBA", CL_RGBA},
                                                        {"CL_DEPTH", CL_DEPTH},
                                                        {"CL_FLOAT", CL_FLOAT},
                                                        {"CL_HALF_FLOAT", CL_HALF_FLOAT},
                                                        {"CL_UNORM_INT8", CL_UNORM_INT8},
                                                        {"CL_UNORM_INT16", CL_UNORM_INT16},
                                                        {"CL_SNORM_INT8", CL_SNORM_INT8},
                                                        {"CL_SNORM_INT16", CL_SNORM_INT16},
                                                        {"CL_SIGNED_INT32", CL_SIGNED_INT32},
                                                        {"CL_UNSIGNED_INT32", CL_UNSIGNED_INT32},
                                                        {"image1d", CL_MEM_OBJECT_IMAGE1D},
                                                        {"image2d", CL_MEM_OBJECT_IMAGE2D},
                                                        {"image3d", CL_MEM_OBJECT_IMAGE3D},
                                                        {"image1d_array", CL_MEM_OBJECT_IMAGE1D_ARRAY},
                                                        {"image2d_array", CL_MEM_OBJECT_IMAGE2D_ARRAY}};
  const auto found = constants.find(name);
  if (found == constants.end()) throw std::runtime_error("'" + name + "' is no image type or format");
  return found->second;
}

std::array<std::size_t, 3> region_of(const Image& image) {
  std::array<std::size_t, 3> region{1, 1, 1};
  for (std::size_t d = 0; d < image.shape.size(); ++d) region.at(d) = image.shape[d];
  return region;
}

std::size_t size_of(const Image& image) {
  const auto [width, height, depth] = region_of(image);
  const std::string& type = image.channel_type;
  const std::size_t channel =
      type.ends_with("INT8") ? 1 : (type.ends_with("INT16") || type == "CL_HALF_FLOAT" ? 2 : 4);
  return width * height * depth * (image.channel_order == "CL_RGBA" ? 4 : 1) * channel;
}

cl_image_desc shape_of(const Image& image) {
  const bool is_array = image.type.ends_with("_array");
  const std::size_t dimensions = image.shape.size() - (is_array ? 1 : 0);
  cl_image_desc shape{};
  shape.image_type = constant_named(image.type);
  shape.image_width = image.shape.at(0);
  shape.image_height = dimensions > 1 ? image.shape[1] : 0;
  shape.image_depth = dimensions > 2 ? image.shape[2] : 0;
  shape.image_array_size = is_array ? image.shape.back() : 0;
  return shape;
}

}  // namespace

std::vector<cl_device_id> all_devices() {
  cl_uint count = 0;
  clGetPlatformIDs(0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  if (count > 0) check(clGetPlatformIDs(count, platforms.data(), nullptr), "listing the platforms");
  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : platforms) {
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
    devices.resize(devices.size() + count);
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, &devices[devices.size() - count], nullptr),
          "listing the devices");
  }
  return devices;
}

Identity identity_of(cl_device_id device) {
  cl_platform_id platform = nullptr;
  clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), static_cast<void*>(&platform), nullptr);
  return {text_of(clGetDeviceInfo, device, cl_device_info{CL_DEVICE_NAME}),
          text_of(clGetPlatformInfo, platform, cl_platform_info{CL_PLATFORM_NAME}),
          text_of(clGetDeviceInfo, device, cl_device_info{CL_DRIVER_VERSION})};
}

Session::Session(cl_device_id device, const std::vector<Program>& programs)
    : device_(device),
      programs_(programs),
      context_(own("making a context", clCreateContext, clReleaseContext, nullptr, 1U, &device_, nullptr,
                   nullptr)),
      queue_(own("making a queue", clCreateCommandQueue, clReleaseCommandQueue, context_.get(), device_,
                 cl_command_queue_properties{})) {}

const Session::Built& Session::build(std::size_t program) {
  if (const auto found = built_.find(program); found != built_.end()) return found->second;
  const char* text = programs_.at(program).source.c_str();
  Built built{own("making a program", clCreateProgramWithSource, clReleaseProgram, context_.get(), 1U, &text,
                  nullptr),
              ""};
  const cl_int status =
      clBuildProgram(built.program.get(), 1, &device_, programs_[program].options.c_str(), nullptr, nullptr);
  if (status != CL_SUCCESS)
    built.errors = "OpenCL error " + std::to_string(status) + "\n" +
                   text_of(clGetProgramBuildInfo, built.program.get(), device_,
                           cl_program_build_info{CL_PROGRAM_BUILD_LOG})
                       .substr(0, max_log);
  return built_[program] = std::move(built);
}

std::shared_ptr<void> Session::make_object(const Argument& argument, Bytes& bytes) const {
  const std::string what = "making '" + argument.name + "'";
  const cl_mem_flags copied = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
  if (argument.kind == Kind::buffer) {
    bytes.resize(argument.size + margin);
    return own(what, clCreateBuffer, clReleaseMemObject, context_.get(), copied, bytes.size(), bytes.data());
  }
  if (argument.kind == Kind::image) {
    bytes.resize(size_of(argument.image));
    const cl_image_format format{constant_named(argument.image.channel_order),
                                 constant_named(argument.image.channel_type)};
    const cl_image_desc shape = shape_of(argument.image);
    return own(what, clCreateImage, clReleaseMemObject, context_.get(), copied, &format, &shape,
               bytes.data());
  }
  if (argument.kind != Kind::sampler) return nullptr;
  constexpr std::array<cl_addressing_mode, 5> modes{CL_ADDRESS_NONE, CL_ADDRESS_CLAMP_TO_EDGE,
                                                    CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT,
                                                    CL_ADDRESS_MIRRORED_REPEAT};
  const unsigned bits = bytes.at(0);  // the CLK_ flags of opencl-c-base.h
  return own(what, clCreateSampler, clReleaseSampler, context_.get(), cl_bool{bits & 1},
             modes.at(bits >> 1 & 7),
             static_cast<cl_filter_mode>((bits & 0x20) != 0 ? CL_FILTER_LINEAR : CL_FILTER_NEAREST));
}

void Session::read_back(cl_mem memory, const Argument& argument, Bytes& bytes) const {
  const std::array<std::size_t, 3> origin{};
  check(argument.kind == Kind::image
            ? clEnqueueReadImage(queue_.get(), memory, CL_TRUE, origin.data(),
                                 region_of(argument.image).data(), 0, 0, bytes.data(), 0, nullptr, nullptr)
            : clEnqueueReadBuffer(queue_.get(), memory, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr,
                                  nullptr),
        "reading '" + argument.name + "'");
}

Result Session::run(const Stage& stage, const std::vector<Outputs>& earlier) {
  const auto kernel = own("finding the kernel", clCreateKernel, clReleaseKernel,
                          build(stage.program).program.get(), stage.kernel.c_str());
  std::vector<std::shared_ptr<void>> objects;
  std::vector<Bytes> contents;
  for (const Argument& argument : stage.args) {
    Bytes& bytes = contents.emplace_back(
        argument.from ? earlier.at(argument.from->first).at(argument.from->second) : argument.bytes);
    const auto index = static_cast<cl_uint>(objects.size());
    const void* handle = objects.emplace_back(make_object(argument, bytes)).get();
    const bool is_local = argument.kind == Kind::local_buffer;
    check(handle != nullptr
              ? clSetKernelArg(kernel.get(), index, sizeof(handle), static_cast<const void*>(&handle))
              : clSetKernelArg(kernel.get(), index, is_local ? argument.size : bytes.size(),
                               is_local ? nullptr : bytes.data()),
          "setting '" + argument.name + "'");
  }
  if (stage.local_size.size() != stage.global_size.size() ||
      stage.global_offset.size() != stage.global_size.size())
    throw std::runtime_error("the global size, the local size and the offset differ in their dimensions");
  check(clFinish(queue_.get()), "preparing");
  const auto start = std::chrono::steady_clock::now();
  check(clEnqueueNDRangeKernel(queue_.get(), kernel.get(), static_cast<cl_uint>(stage.global_size.size()),
                               stage.global_offset.data(), stage.global_size.data(), stage.local_size.data(),
                               0, nullptr, nullptr),
        "launching");
  check(clFinish(queue_.get()), "running");
  Result result{
      "cleanly", "", {}, std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count()};
  for (std::size_t i = 0; i < objects.size(); ++i) {
    const Argument& argument = stage.args[i];
    if (std::ranges::count(stage.outputs, argument.name) == 0) continue;
    Bytes& bytes = contents[i];
    read_back(static_cast<cl_mem>(objects[i].get()), argument, bytes);
    if (argument.kind == Kind::buffer) {
      if (std::count(bytes.end() - margin, bytes.end(), 0) != margin)
        return {"overran", "it wrote past the end of '" + argument.name + "'", {}};
      bytes.resize(argument.size);
    }
    result.outputs[argument.name] = std::move(bytes);
  }
  return result;
}

Result Session::run(const Launch& launch, const std::function<void()>& built) {
  try {
    for (const Stage& stage : launch.stages)
      if (const std::string& errors = build(stage.program).errors; !errors.empty())
        return {"not-built", errors, {}};
    built();
    std::vector<Outputs> outputs;
    Result result;
    for (const Stage& stage : launch.stages) {
      result = run(stage, outputs);
      if (result.ends != "cleanly") return result;
      outputs.push_back(result.outputs);
    }
    for (std::size_t stage = 0; stage + 1 < outputs.size(); ++stage)
      for (const auto& [name, bytes] : outputs[stage])
        result.outputs[std::to_string(stage) + ":" + name] = bytes;
    return result;
  } catch (const std::exception& error) {
    return {"refused", error.what(), {}};
  }
}

}  // namespace cldrift::device
