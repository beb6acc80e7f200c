#include "programs.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <map>
#include <utility>

#include "../hex.h"
#include "digest.h"
#include "headers.h"

namespace cldrift::layer {
namespace {

// Only with it does a driver say which arguments are buffers.
constexpr std::string_view argument_info = " -cl-kernel-arg-info";

struct Unit {
  std::string text;
  std::string options;
  std::string link_options;
  Headers headers;
};

struct Program {
  std::vector<Unit> units;  // several once it is linked, and none if it comes from a binary
  std::shared_ptr<const Built> built;
  std::map<std::string, std::shared_ptr<const Signature>> signatures;
};

struct Known {
  std::map<cl_program, Program> programs;
  std::map<cl_kernel, Kernel> kernels;
  std::map<void*, Bytes> samplers;
};
Known& known() { return the<Known>(); }

std::string name_of(const std::string& fields) {
  return std::to_string(digest_of(fields.data(), fields.size()));
}

Built describe(const std::vector<Unit>& units) {
  std::error_code ignored;
  Built built{"-", ""};
  std::string parts;
  for (const Unit& unit : units) {
    std::string fields =
        hex(unit.text) + " " + hex(unit.options) + " " + hex(std::filesystem::current_path(ignored).string());
    for (const auto& [name, text] : unit.headers)
      fields.append(" ").append(hex(name)).append(" ").append(hex(text));
    built.name = name_of(fields);
    built.lines += "program " + built.name + " " + fields + " .\n";
    parts += " " + built.name + " " + hex(unit.link_options);
  }
  if (units.size() > 1 || (units.size() == 1 && !units[0].link_options.empty())) {
    built.name = name_of(parts);
    built.lines += "linked " + built.name + parts + " .\n";
  }
  return built;
}

Parameter parameter_of(cl_kernel kernel, cl_uint index) {
  using Passing = Parameter::Passing;
  const auto get = next().clGetKernelArgInfo;
  Parameter parameter{Passing::unknown, text_info(get, kernel, index, CL_KERNEL_ARG_NAME),
                      text_info(get, kernel, index, CL_KERNEL_ARG_TYPE_NAME)};
  const auto space = info<cl_uint>(get, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
  const auto access = info<cl_uint>(get, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER);
  const auto qualifiers = info<cl_bitfield>(get, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
  if (space == 0) return parameter;
  if (access != 0 && access != CL_KERNEL_ARG_ACCESS_NONE)
    parameter.passing =
        access == CL_KERNEL_ARG_ACCESS_READ_ONLY ? Passing::read_only_memory : Passing::memory;
  else if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE || space == CL_KERNEL_ARG_ADDRESS_LOCAL)
    parameter.passing = space == CL_KERNEL_ARG_ADDRESS_LOCAL ? Passing::local : Passing::value;
  else if (space == CL_KERNEL_ARG_ADDRESS_CONSTANT || (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0)
    parameter.passing = Passing::read_only_memory;
  else
    parameter.passing = Passing::memory;
  return parameter;
}

std::shared_ptr<const Signature> signature_of(cl_kernel kernel) {
  const std::string name = text_info(next().clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
  auto* const handle = info<cl_program>(next().clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
  if (auto seen = (locked(), known().programs[handle].signatures[name])) return seen;
  std::vector<Parameter> parameters(info<cl_uint>(next().clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS));
  for (cl_uint index = 0; index < parameters.size(); ++index) parameters[index] = parameter_of(kernel, index);
  const auto lock = locked();
  Program& program = known().programs[handle];
  if (!program.built) program.built = std::make_shared<const Built>(describe(program.units));
  return program.signatures[name] = std::make_shared<Signature>(Signature{program.built, name, parameters});
}

void add_kernel(cl_kernel kernel) {
  if (kernel == nullptr) return;
  const std::shared_ptr<const Signature> signature = signature_of(kernel);
  (locked(), known().kernels[kernel] = {signature, std::vector<Argument>(signature->parameters.size())});
}

void set_argument(cl_kernel kernel, cl_uint index, Argument argument) {
  const auto lock = locked();
  std::vector<Argument>& arguments = known().kernels[kernel].arguments;
  if (index < arguments.size()) arguments[index] = std::move(argument);
}

// As the CLK_ flags of a kernel.
void add_sampler(cl_sampler sampler) {
  if (sampler == nullptr) return;
  const auto get = [&](cl_uint name) { return info<cl_uint>(next().clGetSamplerInfo, sampler, name); };
  const cl_uint bits = get(CL_SAMPLER_NORMALIZED_COORDS) |
                       2 * (get(CL_SAMPLER_ADDRESSING_MODE) - CL_ADDRESS_NONE) |
                       (get(CL_SAMPLER_FILTER_MODE) == CL_FILTER_LINEAR ? 0x20 : 0x10);
  const auto lock = locked();
  known().samplers[sampler] = {static_cast<std::uint8_t>(bits), 0, 0, 0};
}

// The options are noted first, since the build may call back and make kernels. One that fails changes
// nothing.
template <class Build>
cl_int build_with(cl_program handle, const char* options, const Headers& given, Build build) {
  const Program before = (locked(), known().programs[handle]);
  Program program{before.units};
  if (program.units.size() != 1) return build(options);
  Unit& unit = program.units[0];
  unit.options = options != nullptr ? options : "";
  unit.headers = headers_of(unit.text, unit.options, given);
  (locked(), known().programs[handle] = program);
  const cl_int status = build((unit.options + std::string(argument_info)).c_str());
  if (status != CL_SUCCESS) (locked(), known().programs[handle] = before);
  return status;
}

std::string text_of(cl_program program) {
  const auto lock = locked();
  const std::vector<Unit>& units = known().programs[program].units;
  return units.empty() ? "" : units[0].text;
}

void add_linked(cl_program program, const char* options, std::span<const cl_program> parts) {
  const auto lock = locked();
  Program linked;
  for (cl_program part : parts) {
    for (Unit unit : known().programs[part].units) {
      if (options != nullptr && *options != '\0') unit.link_options.append(" ").append(options);
      linked.units.push_back(std::move(unit));
    }
  }
  known().programs[program] = std::move(linked);
}

void watch_builds() {
  after<&Table::clCreateProgramWithSource>(
      [](cl_program program, auto, cl_uint count, const char** texts, const std::size_t* sizes, auto) {
        if (program == nullptr) return;
        Unit unit;
        for (cl_uint i = 0; i < count; ++i)
          unit.text.append(texts[i], sizes != nullptr && sizes[i] != 0 ? strnlen(texts[i], sizes[i])
                                                                       : std::strlen(texts[i]));
        (locked(), known().programs[program] = {{std::move(unit)}});
      });
  const auto forget = [](cl_program program, auto...) { (locked(), known().programs.erase(program)); };
  after<&Table::clCreateProgramWithBinary>(forget);
  after<&Table::clCreateProgramWithIL>(forget);
  after<&Table::clCreateProgramWithBuiltInKernels>(forget);
  own().clBuildProgram = [](cl_program program, cl_uint count, const cl_device_id* devices,
                            const char* options, auto... rest) {
    return build_with(program, options, {}, [&](const char* extended) {
      return next().clBuildProgram(program, count, devices, extended, rest...);
    });
  };
  own().clCompileProgram = [](cl_program program, cl_uint count, const cl_device_id* devices,
                              const char* options, cl_uint header_count, const cl_program* headers,
                              const char** names, auto... rest) {
    Headers given;
    for (cl_uint i = 0; i < header_count && headers != nullptr && names != nullptr; ++i)
      given.emplace(names[i], text_of(headers[i]));
    return build_with(program, options, given, [&](const char* extended) {
      return next().clCompileProgram(program, count, devices, extended, header_count, headers, names,
                                     rest...);
    });
  };
  after<&Table::clLinkProgram>([](cl_program program, auto, auto, auto, const char* options, cl_uint count,
                                  const cl_program* parts, auto...) {
    if (program != nullptr) add_linked(program, options, {parts, count});
  });
}

void watch_kernels() {
  after<&Table::clCreateKernel>([](cl_kernel kernel, auto...) { add_kernel(kernel); });
  own().clCreateKernelsInProgram = [](cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* count) {
    cl_uint made = 0;
    const cl_int status =
        next().clCreateKernelsInProgram(program, room, kernels, count != nullptr ? count : &made);
    if (status == CL_SUCCESS && kernels != nullptr)
      std::for_each_n(kernels, count != nullptr ? *count : made, add_kernel);
    return status;
  };
  after<&Table::clCloneKernel>([](cl_kernel clone, cl_kernel kernel, auto) {
    if (clone != nullptr) (locked(), known().kernels[clone] = known().kernels[kernel]);
  });
  after<&Table::clSetKernelArg>(
      [](cl_int status, cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
        if (status != CL_SUCCESS) return;
        const auto* bytes = static_cast<const std::uint8_t*>(value);
        set_argument(kernel, index,
                     value != nullptr ? Argument{Argument::Kind::bytes, {bytes, bytes + size}, size}
                                      : Argument{Argument::Kind::size, {}, size});
      });
  after<&Table::clSetKernelArgSVMPointer>(
      [](cl_int status, cl_kernel kernel, cl_uint index, const void* pointer) {
        if (status == CL_SUCCESS)
          set_argument(kernel, index, {Argument::Kind::shared_pointer, {}, 0, pointer});
      });
  const auto sampled = [](cl_sampler sampler, auto...) { add_sampler(sampler); };
  after<&Table::clCreateSampler>(sampled);
  after<&Table::clCreateSamplerWithProperties>(sampled);
}

}  // namespace

void* Argument::handle() const {
  void* handle = nullptr;
  if (bytes.size() == sizeof(handle)) std::memcpy(static_cast<void*>(&handle), bytes.data(), sizeof(handle));
  return handle;
}

Bytes Argument::value() const {
  const auto lock = locked();
  const auto sampler = known().samplers.find(handle());
  return sampler != known().samplers.end() ? sampler->second : bytes;
}

cl_int Kernel::pass_to(cl_kernel other, const Table& table) const {
  cl_int status = CL_SUCCESS;
  for (cl_uint index = 0; index < arguments.size() && status == CL_SUCCESS; ++index) {
    const Argument& argument = arguments[index];
    if (argument.kind == Argument::Kind::unseen) return CL_INVALID_KERNEL_ARGS;
    status = argument.kind == Argument::Kind::shared_pointer
                 ? table.clSetKernelArgSVMPointer(other, index, argument.pointer)
                 : table.clSetKernelArg(other, index, argument.size,
                                        argument.bytes.empty() ? nullptr : argument.bytes.data());
  }
  return status;
}

Kernel kernel_of(cl_kernel handle) {
  if (handle != nullptr && (locked(), known().kernels[handle].signature == nullptr)) add_kernel(handle);
  return (locked(), known().kernels[handle]);
}

void watch_programs() {
  watch_builds();
  watch_kernels();
}

}  // namespace cldrift::layer
