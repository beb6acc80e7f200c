// Runs one launch on PoCL: pocl-host JOB RESULT. Both files are CBOR, and tests/conformance/pocl.cpp has the
// other end. It is a program of its own because PoCL's Clang and the frontend's cannot share a process.
#include <array>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <span>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "ir/kernel.h"

namespace {

namespace ir = cldrift::ir;
using ir::Type;
using Bytes = std::vector<std::uint8_t>;
using Json = nlohmann::json;

void check(cl_int status, std::string_view what) {
  if (status != CL_SUCCESS) throw std::runtime_error(fmt::format("{} failed with {}", what, status));
}

// Calls a clCreate function, and gives its result an owner.
template <class Create, class Release, class... Args>
auto own(std::string_view what, Create create, Release release, Args... args) {
  cl_int status = CL_SUCCESS;
  auto* handle = create(args..., &status);
  check(status, what);
  return std::shared_ptr<std::remove_pointer_t<decltype(handle)>>(handle, release);
}

struct Device {
  cl_device_id id = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
};

Device open_device() {
  setenv("POCL_CACHE_DIR", CLDRIFT_POCL_CACHE, 1);
  setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 1);  // or each group size costs a compilation
  std::array<cl_platform_id, 16> platforms{};
  cl_uint count = 0;
  clGetPlatformIDs(platforms.size(), platforms.data(), &count);
  for (cl_platform_id platform : std::span(platforms).first(std::min<std::size_t>(count, platforms.size()))) {
    std::array<char, 256> name{};
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size() - 1, name.data(), nullptr);
    if (std::string_view(name.data()) != "Portable Computing Language") continue;
    Device device;
    cl_int status = CL_SUCCESS;
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device.id, nullptr), "finding PoCL's device");
    device.context = clCreateContext(nullptr, 1, &device.id, nullptr, nullptr, &status);
    check(status, "making a context");
    device.queue = clCreateCommandQueue(device.context, device.id, 0, &status);
    check(status, "making a queue");
    return device;
  }
  throw std::runtime_error("PoCL is not installed");
}

const Device& device() {
  static const Device opened = open_device();
  return opened;
}

std::shared_ptr<_cl_mem> make_image(const Json& argument, Bytes& bytes) {
  const ir::Scalar channel{argument["channel_type"], argument["is_signed"]};
  const ir::Extent extent = argument["extent"];
  cl_image_format format{CL_RGBA, CL_UNSIGNED_INT32};
  if (argument["channels"] == 1) format.image_channel_order = CL_DEPTH;
  if (channel.is_signed) format.image_channel_data_type = CL_SIGNED_INT32;
  if (channel.type == Type::f32) format.image_channel_data_type = CL_FLOAT;
  if (channel.type == Type::f16) format.image_channel_data_type = CL_HALF_FLOAT;
  constexpr std::array<cl_mem_object_type, 3> plain{CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D,
                                                    CL_MEM_OBJECT_IMAGE3D};
  constexpr std::array<cl_mem_object_type, 2> layered{CL_MEM_OBJECT_IMAGE1D_ARRAY,
                                                      CL_MEM_OBJECT_IMAGE2D_ARRAY};
  const unsigned dimensions = argument["dimensions"];
  const bool is_array = argument["is_array"];
  cl_image_desc shape{};
  shape.image_type = is_array ? layered.at(dimensions - 1U) : plain.at(dimensions - 1U);
  shape.image_width = extent[0];
  shape.image_height = dimensions > 1 ? extent[1] : 0;
  shape.image_depth = dimensions > 2 ? extent[2] : 0;
  shape.image_array_size = is_array ? extent.at(dimensions) : 0;
  return own("making an image", clCreateImage, clReleaseMemObject, device().context,
             cl_mem_flags{CL_MEM_COPY_HOST_PTR}, &format, &shape, bytes.data());
}

std::shared_ptr<_cl_sampler> make_sampler(ir::Sampler sampler) {
  constexpr std::array<cl_addressing_mode, 5> modes{CL_ADDRESS_NONE, CL_ADDRESS_CLAMP_TO_EDGE,
                                                    CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT,
                                                    CL_ADDRESS_MIRRORED_REPEAT};
  return own("making a sampler", clCreateSampler, clReleaseSampler, device().context,
             cl_bool{sampler.normalised()}, modes.at(static_cast<std::size_t>(sampler.addressing()) / 2),
             static_cast<cl_filter_mode>(sampler.linear() ? CL_FILTER_LINEAR : CL_FILTER_NEAREST));
}

// Gives the OpenCL object that it made, if any.
std::shared_ptr<void> set_argument(cl_kernel kernel, cl_uint index, const Json& argument, Bytes& bytes) {
  const ir::Role role = argument["role"];
  std::shared_ptr<void> made;
  if (role == ir::Role::sampler) made = make_sampler({bytes.at(0)});
  if (role == ir::Role::image) made = make_image(argument, bytes);
  if (role == ir::Role::buffer)
    made = own("making a buffer", clCreateBuffer, clReleaseMemObject, device().context,
               cl_mem_flags{CL_MEM_COPY_HOST_PTR}, bytes.size(), bytes.data());
  const void* handle = made.get();
  const void* value = role == ir::Role::local_buffer ? nullptr : bytes.data();
  check(made ? clSetKernelArg(kernel, index, sizeof(handle), static_cast<const void*>(&handle))
             : clSetKernelArg(kernel, index, bytes.size(), value),
        fmt::format("setting argument {}", index));
  return made;
}

void read_back(cl_mem memory, const Json& argument, Bytes& bytes) {
  const ir::Extent origin{};
  const ir::Extent extent = argument["extent"];
  check(argument["role"] == ir::Role::image
            ? clEnqueueReadImage(device().queue, memory, CL_TRUE, origin.data(), extent.data(), 0, 0,
                                 bytes.data(), 0, nullptr, nullptr)
            : clEnqueueReadBuffer(device().queue, memory, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr,
                                  nullptr),
        "reading a result");
}

std::shared_ptr<_cl_program> build(const std::string& source, const std::string& options) {
  const char* start = source.c_str();
  auto program = own("making a program", clCreateProgramWithSource, clReleaseProgram, device().context, 1U,
                     &start, nullptr);
  if (clBuildProgram(program.get(), 1, &device().id, options.c_str(), nullptr, nullptr) == CL_SUCCESS)
    return program;
  std::size_t size = 0;
  clGetProgramBuildInfo(program.get(), device().id, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
  std::string log(size, ' ');
  clGetProgramBuildInfo(program.get(), device().id, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
  throw std::runtime_error("PoCL cannot build it: " + log);
}

// Gives the bytes of each argument that is a result, and none for the others.
Json run(Json job) {
  const auto program = build(job["source"], job["options"]);
  const std::string name = job["kernel"];
  const auto kernel = own("finding the kernel", clCreateKernel, clReleaseKernel, program.get(), name.c_str());
  Json& arguments = job["arguments"];
  std::vector<std::shared_ptr<void>> made;
  for (Json& argument : arguments)
    made.push_back(set_argument(kernel.get(), static_cast<cl_uint>(made.size()), argument,
                                argument["bytes"].get_binary()));
  const ir::Extent global = job["global"];
  const ir::Extent local = job["local"];
  check(clEnqueueNDRangeKernel(device().queue, kernel.get(), job["dimensions"], nullptr, global.data(),
                               local.data(), 0, nullptr, nullptr),
        "launching");
  check(clFinish(device().queue), "running");
  Json outputs = Json::array();
  for (std::size_t i = 0; i < made.size(); ++i) {
    Bytes bytes(arguments[i]["is_result"] ? arguments[i]["bytes"].get_binary().size() : 0);
    if (!bytes.empty()) read_back(static_cast<cl_mem>(made[i].get()), arguments[i], bytes);
    outputs.push_back(Json::binary(std::move(bytes)));
  }
  return outputs;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> paths(argv + 1, argv + argc);
    std::ifstream job(paths.at(0), std::ios::binary);
    std::ofstream result(paths.at(1), std::ios::binary);
    Json::to_cbor(run(Json::from_cbor(job)), result);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
