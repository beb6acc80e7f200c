#include "stand_ins.h"

#include <fstream>
#include <sstream>

namespace cldrift::layer {

StandIns::StandIns(const std::string& path) {
  std::ifstream lines(path);
  Source source;
  for (std::string program, kernel;
       lines >> program >> kernel >> source.option >> std::ws && std::getline(lines, source.path);)
    sources_[program.append(" ").append(kernel)] = source;
}

cl_program StandIns::build(const Key& key, const Source& source, std::string& log) {
  const auto& [context, device, path] = key;
  std::ostringstream file;
  file << std::ifstream(path).rdbuf();
  const std::string text = file.str();
  const char* start = text.c_str();
  std::string options = "-w " + source.option;
  if ((info<cl_device_fp_config>(next().clGetDeviceInfo, device, CL_DEVICE_SINGLE_FP_CONFIG) &
       CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0)
    options += " -cl-fp32-correctly-rounded-divide-sqrt -DEXACT_QUOTIENTS";
  cl_program program = next().clCreateProgramWithSource(context, 1, &start, nullptr, nullptr);
  if (next().clBuildProgram(program, 1, &device, options.c_str(), nullptr, nullptr) != CL_SUCCESS)
    log = text_info(next().clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
  return program;
}

cl_kernel StandIns::for_launch(const Launch& launch, std::string& log) {
  if (sources_.empty()) return nullptr;
  const Signature& signature = *launch.kernel.signature;
  const auto source = sources_.find(signature.program->name + " " + signature.name);
  if (source == sources_.end()) return nullptr;
  auto* const context = info<cl_context>(next().clGetCommandQueueInfo, launch.queue, CL_QUEUE_CONTEXT);
  auto* const device = info<cl_device_id>(next().clGetCommandQueueInfo, launch.queue, CL_QUEUE_DEVICE);
  const auto [kernel, is_new] = kernels_.try_emplace({context, device, source->first});
  if (is_new) {
    const auto [program, is_first] = programs_.try_emplace({context, device, source->second.path});
    if (is_first) program->second = build(program->first, source->second, log);
    kernel->second =
        next().clCreateKernel(program->second, ("stand_in_for_" + signature.name).c_str(), nullptr);
  }
  return kernel->second != nullptr && launch.kernel.pass_to(kernel->second, next()) == CL_SUCCESS
             ? kernel->second
             : nullptr;
}

}  // namespace cldrift::layer
