// Computes y = 0.3 x + y with CLBlast, and then the dot product of x and y.
#include <array>
#include <cstdio>

#include <clblast_c.h>

int main() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  std::array<float, 100> values{};
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = 1 + static_cast<float>(i) / 8;
  const auto buffer = [&] {
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(values), values.data(), nullptr);
  };
  cl_mem x = buffer();
  cl_mem y = buffer();
  cl_mem dot = buffer();
  if (CLBlastSaxpy(values.size(), 0.3F, x, 0, 1, y, 0, 1, &queue, nullptr) != CLBlastSuccess ||
      CLBlastSdot(values.size(), dot, 0, x, 0, 1, y, 0, 1, &queue, nullptr) != CLBlastSuccess)
    return 1;
  clEnqueueReadBuffer(queue, dot, CL_TRUE, 0, sizeof(float), values.data(), 0, nullptr, nullptr);
  std::printf("%a\n", values[0]);
}
