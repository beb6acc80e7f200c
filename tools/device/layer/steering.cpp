// The list of platforms stays as it is, since a host may look for one by its name.
#include "steering.h"

#include <algorithm>
#include <cstdio>

namespace cldrift::layer {
namespace {

struct Steering {
  std::string text;
  Table inner{};
};

template <class Object, class Get, class... Args>
std::vector<Object> all(Get get, Args... args) {
  cl_uint count = 0;
  if (get(args..., 0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<Object> objects(count);
  get(args..., count, objects.data(), nullptr);
  return objects;
}

cl_device_id find_device() {
  const std::string& text = the<Steering>().text;
  const auto alike = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
  for (cl_platform_id platform : all<cl_platform_id>(next().clGetPlatformIDs))
    for (cl_device_id device : all<cl_device_id>(next().clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL))
      if (const std::string name = name_of(device); !std::ranges::search(name, text, alike).empty())
        return device;
  std::fprintf(stderr, "cldrift: error: no device is named '%s'\n", text.c_str());
  return nullptr;
}

// Only once the host calls, since the loader is not ready while it sets up its layers.
cl_device_id chosen() {
  static auto* const device = find_device();
  return device;
}

cl_platform_id platform_of(cl_device_id device) {
  return info<cl_platform_id>(next().clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
}

template <class... Rest>
cl_context create_context(const cl_context_properties* given, cl_uint count, const cl_device_id* devices,
                          Rest... rest) {
  std::vector<cl_context_properties> properties{
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform_of(chosen()))};
  for (; given != nullptr && given[0] != 0; given += 2)
    if (given[0] != CL_CONTEXT_PLATFORM) properties.insert(properties.end(), given, given + 2);
  properties.push_back(0);
  return the<Steering>().inner.clCreateContext(properties.data(), count, devices, rest...);
}

}  // namespace

std::string name_of(cl_device_id device) {
  return text_info(next().clGetDeviceInfo, device, CL_DEVICE_NAME) + " (" +
         text_info(next().clGetPlatformInfo, platform_of(device), CL_PLATFORM_NAME) + ")";
}

void steer_to(const std::string& text) {
  the<Steering>() = {text, own()};
  own().clGetDeviceIDs = [](cl_platform_id, cl_device_type, cl_uint room, cl_device_id* devices,
                            cl_uint* count) {
    if (devices != nullptr && room == 0) return CL_INVALID_VALUE;
    if (count != nullptr) *count = chosen() != nullptr ? 1 : 0;
    if (devices != nullptr) *devices = chosen();
    return chosen() != nullptr ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
  };
  own().clCreateContext = [](auto... args) { return create_context(args...); };
  own().clCreateContextFromType = [](const cl_context_properties* properties, cl_device_type, auto... rest) {
    cl_device_id device = chosen();
    return create_context(properties, device != nullptr ? 1 : 0, &device, rest...);
  };
  own().clGetExtensionFunctionAddressForPlatform = [](cl_platform_id, const char* name) {
    return the<Steering>().inner.clGetExtensionFunctionAddressForPlatform(platform_of(chosen()), name);
  };
}

}  // namespace cldrift::layer
