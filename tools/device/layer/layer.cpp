// An OpenCL layer that records programs, launches and arguments in the file that CLDRIFT_RECORDS names.
//
// Every call goes on to the driver as it came, and its result comes back as it was. To see a buffer, the
// layer puts a read in front of the kernel, which waits for what the kernel waits for. The host is never
// blocked.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <utility>

#include <CL/cl_layer.h>
#include <unistd.h>

#include "../hex.h"
#include "recorder.h"

namespace cldrift::layer {
namespace {

using Events = std::vector<cl_event>;
using Region = std::array<std::size_t, 3>;

constexpr std::size_t max_users = 16;

struct Program {
  Source source;
  std::string name;  // empty until it is built, and for a binary
};

struct Argument {
  Bytes bytes;
  std::size_t local_size = 0;
};

struct Kernel {
  std::string program;
  std::string name;
  std::map<cl_uint, Argument> arguments;
};

// The driver is never called while `mutex` is held, since it calls back.
struct State {
  cl_icd_dispatch next{};
  cl_icd_dispatch own{};
  std::optional<Recorder> recorder;
  std::string kernel_to_keep;
  std::mutex mutex;
  std::map<cl_program, Program> programs;
  std::map<cl_kernel, Kernel> kernels;
  // The arguments as which each buffer was passed since the host last wrote to it, the latest first.
  std::map<cl_mem, std::vector<std::string>> users;
  std::map<cl_sampler, Bytes> samplers;
};

// A layer's functions have no context, and may be called while the process exits.
State& state() {
  static auto* const state = new State;
  return *state;
}
const cl_icd_dispatch& next() { return state().next; }
std::scoped_lock<std::mutex> locked() { return std::scoped_lock(state().mutex); }

template <class Value, class Get, class Object>
Value info(Get get, Object object, cl_uint name) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer
  get(object, name, sizeof(Value), static_cast<void*>(&value), nullptr);
  return value;
}

std::string joined(const std::size_t* sizes, cl_uint count) {
  std::string text;
  for (cl_uint d = 0; d < count && sizes != nullptr; ++d)
    text.append(d > 0 ? "x" : "").append(std::to_string(sizes[d]));
  return text;
}

// The contents of a buffer or an image, on their way to the host.
struct Snapshot {
  std::string argument;  // under which to record them, and
  std::string kept;      // the line that keeps them whole; either may be empty
  std::size_t size = 0;
  std::unique_ptr<std::uint8_t[]> bytes;
  std::optional<cl_image_format> format;
  std::string shape;

  bool make_room() {
    bytes.reset(new (std::nothrow) std::uint8_t[size]);
    return bytes != nullptr;
  }
  void record() const {
    Recorder& recorder = *state().recorder;
    const std::optional<Texels> texels = format ? texels_of({bytes.get(), size}, *format) : std::nullopt;
    if (format && !texels) return lose();
    const auto contents = texels ? std::span<const std::uint8_t>(texels->bytes)
                                 : std::span<const std::uint8_t>(bytes.get(), size);
    if (!argument.empty()) recorder.add_contents(argument, contents);
    if (!argument.empty() && !format) recorder.add_order(argument, contents);
    if (!kept.empty())
      recorder.add_bytes(kept + " " + shape + " " + std::to_string(texels ? texels->exact_channels : 0),
                         contents);
  }
  void lose() const {
    if (!argument.empty()) state().recorder->add_fact("unread " + argument);
  }
};

cl_int read_buffer(cl_command_queue queue, cl_mem memory, Snapshot& snapshot, const Events& after,
                   cl_event& done) {
  const auto count = static_cast<cl_uint>(after.size());
  const cl_event* waits = after.empty() ? nullptr : after.data();
  snapshot.size = info<std::size_t>(next().clGetMemObjectInfo, memory, CL_MEM_SIZE);
  if (!snapshot.make_room()) return CL_OUT_OF_HOST_MEMORY;
  const auto flags = info<cl_mem_flags>(next().clGetMemObjectInfo, memory, CL_MEM_FLAGS);
  if ((flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) == 0)
    return next().clEnqueueReadBuffer(queue, memory, CL_FALSE, 0, snapshot.size, snapshot.bytes.get(), count,
                                      waits, &done);
  cl_int status = CL_SUCCESS;
  cl_mem copy = next().clCreateBuffer(info<cl_context>(next().clGetMemObjectInfo, memory, CL_MEM_CONTEXT), 0,
                                      snapshot.size, nullptr, &status);
  if (status != CL_SUCCESS) return status;
  cl_event copied = nullptr;
  status = next().clEnqueueCopyBuffer(queue, memory, copy, 0, 0, snapshot.size, count, waits, &copied);
  if (status == CL_SUCCESS) {
    status = read_buffer(queue, copy, snapshot, {copied}, done);
    next().clReleaseEvent(copied);
  }
  next().clReleaseMemObject(copy);
  return status;
}

cl_int read_image(cl_command_queue queue, cl_mem memory, Snapshot& snapshot, const Events& after,
                  cl_event& done) {
  Region region{1, 1, 1};
  cl_uint dimensions = 0;
  for (const cl_uint name : {CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH, CL_IMAGE_ARRAY_SIZE})
    if (const auto size = info<std::size_t>(next().clGetImageInfo, memory, name); size > 0 && dimensions < 3)
      region[dimensions++] = size;
  snapshot.format = info<cl_image_format>(next().clGetImageInfo, memory, CL_IMAGE_FORMAT);
  snapshot.shape = joined(region.data(), dimensions);
  snapshot.size = region[0] * region[1] * region[2] *
                  info<std::size_t>(next().clGetImageInfo, memory, CL_IMAGE_ELEMENT_SIZE);
  if (!snapshot.make_room()) return CL_OUT_OF_HOST_MEMORY;
  return next().clEnqueueReadImage(queue, memory, CL_FALSE, Region{}.data(), region.data(), 0, 0,
                                   snapshot.bytes.get(), static_cast<cl_uint>(after.size()),
                                   after.empty() ? nullptr : after.data(), &done);
}

// The reads that surround one launch.
class Reads {
 public:
  Reads(cl_command_queue queue, Events after) : queue_(queue), after_(std::move(after)) {}
  Reads(const Reads&) = delete;
  Reads& operator=(const Reads&) = delete;
  ~Reads() { std::ranges::for_each(events, next().clReleaseEvent); }

  void add(cl_mem memory, std::string argument, std::string kept) {
    auto snapshot = std::make_unique<Snapshot>();
    snapshot->argument = std::move(argument);
    snapshot->kept = std::move(kept);
    const bool is_buffer =
        info<cl_mem_object_type>(next().clGetMemObjectInfo, memory, CL_MEM_TYPE) == CL_MEM_OBJECT_BUFFER;
    cl_event done = nullptr;
    const cl_int enqueued = (is_buffer ? read_buffer : read_image)(queue_, memory, *snapshot, after_, done);
    if (snapshot->format && !snapshot->argument.empty())
      state().recorder->add_fact("format " + snapshot->argument + " " +
                                 std::string(channel_type_of(*snapshot->format)));
    if (enqueued != CL_SUCCESS) return snapshot->lose();
    events.push_back(done);
    if (!snapshot->argument.empty())
      state().recorder->add_fact("size " + snapshot->argument + " " +
                                 (is_buffer ? std::to_string(snapshot->size) : snapshot->shape));
    next().clSetEventCallback(
        done, CL_COMPLETE,
        [](cl_event, cl_int status, void* data) {
          const std::unique_ptr<Snapshot> arrived(static_cast<Snapshot*>(data));
          status == CL_COMPLETE ? arrived->record() : arrived->lose();
        },
        snapshot.release());
  }

  Events events;

 private:
  cl_command_queue queue_;
  Events after_;
};

// Records what an argument is. Gives its buffer or image, if it is one.
cl_mem record_argument(const std::string& name, const Argument& argument, const std::string& kept) {
  Recorder& recorder = *state().recorder;
  void* handle = nullptr;
  if (argument.bytes.size() == sizeof(handle))
    std::memcpy(static_cast<void*>(&handle), argument.bytes.data(), sizeof(handle));
  const auto lock = locked();
  if (const auto found = state().users.find(static_cast<cl_mem>(handle)); found != state().users.end())
    return found->first;
  const auto sampler = state().samplers.find(static_cast<cl_sampler>(handle));
  const Bytes& bytes = sampler != state().samplers.end() ? sampler->second : argument.bytes;
  if (argument.local_size > 0)
    recorder.add_fact("size " + name + " " + std::to_string(argument.local_size));
  else
    recorder.add_contents(name, bytes);
  if (!kept.empty())
    recorder.add_bytes(
        kept + " " + (argument.local_size > 0 ? std::to_string(argument.local_size) : "") + " 0", bytes);
  return nullptr;
}

using Passed = std::map<cl_uint, cl_mem>;

void record_flow(const std::string& kernel, const Passed& passed) {
  const auto lock = locked();
  for (const auto& [index, memory] : passed) {
    std::string line = "flow " + kernel + " " + std::to_string(index);
    for (const std::string& user : state().users[memory]) line.append(" ").append(user);
    state().recorder->add_fact(line);
  }
  for (const auto& [index, memory] : passed) {
    std::vector<std::string>& users = state().users[memory];
    const std::string name = kernel + " " + std::to_string(index);
    std::erase(users, name);
    users.insert(users.begin(), name);
    users.resize(std::min(users.size(), max_users));
  }
}

cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                          const std::size_t* offset, const std::size_t* global, const std::size_t* local,
                          cl_uint count, const cl_event* waits, cl_event* event) {
  const Kernel kernel = (locked(), state().kernels[handle]);
  if (kernel.program.empty() && !kernel.name.empty()) state().recorder->add_fact("binary " + kernel.name);
  if (kernel.program.empty() || dimensions > 3 || global == nullptr || (count == 0) != (waits == nullptr))
    return next().clEnqueueNDRangeKernel(queue, handle, dimensions, offset, global, local, count, waits,
                                         event);
  const std::string name = kernel.program + " " + kernel.name;
  const bool shifted =
      offset != nullptr && std::any_of(offset, offset + dimensions, [](std::size_t by) { return by != 0; });
  const std::string sizes = joined(global, dimensions) + " " + joined(local, dimensions) + " " +
                            (shifted ? joined(offset, dimensions) : "");
  const bool keeps =
      (locked(), kernel.name == state().kernel_to_keep && !std::exchange(state().kernel_to_keep, "").empty());
  const auto kept = [&](const char* when, cl_uint index) {
    return keeps ? when + std::to_string(getpid()) + " " + std::to_string(index) : "";
  };
  Events all(waits, waits + count);
  Reads before(queue, all);
  Passed passed;
  std::string call = sizes;
  for (const auto& [index, argument] : kernel.arguments) {
    const std::string own = name + " " + std::to_string(index);
    cl_mem memory = record_argument(own, argument, kept("before ", index));
    if (memory != nullptr) before.add(passed[index] = memory, own, kept("before ", index));
    if (memory == nullptr && !argument.bytes.empty())
      call += " " + std::to_string(index) + " " + hex(argument.bytes);
  }
  all.insert(all.end(), before.events.begin(), before.events.end());
  cl_event done = nullptr;
  const cl_int status = next().clEnqueueNDRangeKernel(queue, handle, dimensions, offset, global, local,
                                                      static_cast<cl_uint>(all.size()),
                                                      all.empty() ? nullptr : all.data(), &done);
  if (status != CL_SUCCESS) return status;
  state().recorder->add_fact("launch " + name + " " + sizes);
  state().recorder->add_call(name, call);
  record_flow(name, passed);
  if (keeps) {
    state().recorder->add_fact("kept " + std::to_string(getpid()) + " " + name + " " + sizes);
    Reads after(queue, {done});
    for (const auto& [index, memory] : passed) after.add(memory, "", kept("after ", index));
    if (!after.events.empty())
      next().clEnqueueBarrierWithWaitList(queue, static_cast<cl_uint>(after.events.size()),
                                          after.events.data(), nullptr);
  }
  if (event != nullptr)
    *event = done;
  else
    next().clReleaseEvent(done);
  return status;
}

void add_memory(cl_mem memory) {
  if (memory == nullptr) return;
  (locked(), state().users[memory].clear());
  next().clSetMemObjectDestructorCallback(
      memory, [](cl_mem gone, void*) { (locked(), state().users.erase(gone)); }, nullptr);
}

void overwrite(cl_mem memory, cl_mem source = nullptr) {
  const auto lock = locked();
  auto& users = state().users;
  if (users.contains(memory))
    users[memory] = users.contains(source) ? users[source] : std::vector<std::string>{};
}

void add_kernel(cl_kernel kernel) {
  if (kernel == nullptr) return;
  std::array<char, 4096> name{};
  next().clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size() - 1, name.data(), nullptr);
  auto* const program = info<cl_program>(next().clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
  const auto lock = locked();
  Program& known = state().programs[program];
  if (known.name.empty() && !known.source.text.empty())
    known.name = state().recorder->add_program(known.source);
  state().kernels[kernel] = {known.name, name.data(), {}};
}

// As the CLK_ flags of a kernel.
void add_sampler(cl_sampler sampler) {
  if (sampler == nullptr) return;
  const auto get = [&](cl_uint name) { return info<cl_uint>(next().clGetSamplerInfo, sampler, name); };
  const cl_uint bits = get(CL_SAMPLER_NORMALIZED_COORDS) |
                       2 * (get(CL_SAMPLER_ADDRESSING_MODE) - CL_ADDRESS_NONE) |
                       (get(CL_SAMPLER_FILTER_MODE) == CL_FILTER_LINEAR ? 0x20 : 0x10);
  const auto lock = locked();
  state().samplers[sampler] = {static_cast<std::uint8_t>(bits), 0, 0, 0};
}

void set_options(cl_program program, const char* options) {
  const auto lock = locked();
  Program& known = state().programs[program];
  known.source.options = options != nullptr ? options : "";
  known.name.clear();
}

// Replaces a function by one that passes the call on, and then shows `Observer` the result and the arguments.
template <auto Member, class Observer>
void after(Observer /*observer*/) {
  state().own.*Member = [](auto... args) {
    const auto result = (next().*Member)(args...);
    Observer()(result, args...);
    return result;
  };
}

void watch_programs() {
  using Table = cl_icd_dispatch;
  after<&Table::clCreateProgramWithSource>(
      [](cl_program program, auto, cl_uint count, const char** texts, const std::size_t* sizes, auto) {
        if (program == nullptr) return;
        Program made;
        for (cl_uint i = 0; i < count; ++i)
          made.source.text.append(texts[i], sizes != nullptr && sizes[i] != 0 ? strnlen(texts[i], sizes[i])
                                                                              : std::strlen(texts[i]));
        (locked(), state().programs[program] = std::move(made));
      });
  const auto forget = [](cl_program program, auto...) { (locked(), state().programs.erase(program)); };
  after<&Table::clCreateProgramWithBinary>(forget);
  after<&Table::clCreateProgramWithIL>(forget);
  after<&Table::clCreateProgramWithBuiltInKernels>(forget);
  // The options are noted first, since the build may call back and make kernels.
  state().own.clBuildProgram = [](cl_program program, cl_uint count, const cl_device_id* devices,
                                  const char* options, auto... rest) {
    set_options(program, options);
    return next().clBuildProgram(program, count, devices, options, rest...);
  };
  after<&Table::clCompileProgram>([](cl_int status, cl_program program, auto, auto, const char* options,
                                     cl_uint count, const cl_program* headers, const char** names, auto...) {
    if (status != CL_SUCCESS) return;
    set_options(program, options);
    const auto lock = locked();
    for (cl_uint i = 0; i < count; ++i)
      state().programs[program].source.headers[names[i]] = state().programs[headers[i]].source.text;
  });
  after<&Table::clLinkProgram>([](cl_program program, auto, auto, auto, const char* options, cl_uint count,
                                  const cl_program* parts, auto...) {
    if (program == nullptr) return;
    const auto lock = locked();
    Source linked{"", options != nullptr ? options : "", {}};
    for (cl_program part : std::span(parts, count)) {
      const Source& source = state().programs[part].source;
      if (!source.text.empty()) linked.text.append(source.text).append("\n");
      linked.options.append(" ").append(source.options);
      linked.headers.insert(source.headers.begin(), source.headers.end());
    }
    state().programs[program] = {std::move(linked), ""};
  });
}

void watch_kernels() {
  using Table = cl_icd_dispatch;
  after<&Table::clCreateKernel>([](cl_kernel kernel, auto...) { add_kernel(kernel); });
  state().own.clCreateKernelsInProgram = [](cl_program program, cl_uint room, cl_kernel* kernels,
                                            cl_uint* count) {
    cl_uint made = 0;
    const cl_int status =
        next().clCreateKernelsInProgram(program, room, kernels, count != nullptr ? count : &made);
    if (status == CL_SUCCESS && kernels != nullptr)
      std::for_each_n(kernels, count != nullptr ? *count : made, add_kernel);
    return status;
  };
  after<&Table::clCloneKernel>([](cl_kernel clone, cl_kernel kernel, auto) {
    if (clone != nullptr) (locked(), state().kernels[clone] = state().kernels[kernel]);
  });
  after<&Table::clSetKernelArg>(
      [](cl_int status, cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
        if (status != CL_SUCCESS) return;
        const auto* bytes = static_cast<const std::uint8_t*>(value);
        const auto lock = locked();
        state().kernels[kernel].arguments[index] =
            value != nullptr ? Argument{{bytes, bytes + size}, 0} : Argument{{}, size};
      });
  after<&Table::clSetKernelArgSVMPointer>([](cl_int, cl_kernel handle, cl_uint index, auto) {
    const auto lock = locked();
    Kernel& kernel = state().kernels[handle];
    kernel.arguments.erase(index);
    if (!kernel.program.empty())
      state().recorder->add_fact("unread " + kernel.program + " " + kernel.name + " " +
                                 std::to_string(index));
  });
  state().own.clEnqueueNDRangeKernel = launch;
  state().own.clEnqueueTask = [](cl_command_queue queue, cl_kernel kernel, cl_uint count,
                                 const cl_event* waits, cl_event* event) {
    const std::size_t one = 1;
    return launch(queue, kernel, 1, nullptr, &one, &one, count, waits, event);
  };
}

void watch_memory() {
  using Table = cl_icd_dispatch;
  const auto made = [](cl_mem memory, auto...) { add_memory(memory); };
  after<&Table::clCreateBuffer>(made);
  after<&Table::clCreateBufferWithProperties>(made);
  after<&Table::clCreateSubBuffer>(made);
  after<&Table::clCreateImage>(made);
  after<&Table::clCreateImage2D>(made);
  after<&Table::clCreateImage3D>(made);
  after<&Table::clCreateImageWithProperties>(made);
  const auto sampled = [](cl_sampler sampler, auto...) { add_sampler(sampler); };
  after<&Table::clCreateSampler>(sampled);
  after<&Table::clCreateSamplerWithProperties>(sampled);
  const auto written = [](cl_int, cl_command_queue, cl_mem memory, auto...) { overwrite(memory); };
  after<&Table::clEnqueueWriteBuffer>(written);
  after<&Table::clEnqueueWriteBufferRect>(written);
  after<&Table::clEnqueueWriteImage>(written);
  after<&Table::clEnqueueFillBuffer>(written);
  after<&Table::clEnqueueFillImage>(written);
  const auto mapped = [](void*, cl_command_queue, cl_mem memory, cl_bool, cl_map_flags flags, auto...) {
    if (flags != CL_MAP_READ) overwrite(memory);
  };
  after<&Table::clEnqueueMapBuffer>(mapped);
  after<&Table::clEnqueueMapImage>(mapped);
  // Only a copy that leaves each element at its index passes a stream on.
  after<&Table::clEnqueueCopyBuffer>([](cl_int, cl_command_queue, cl_mem source, cl_mem memory,
                                        std::size_t from, std::size_t to,
                                        auto...) { overwrite(memory, from == to ? source : nullptr); });
  const auto copied = [](cl_int, cl_command_queue, cl_mem, cl_mem memory, auto...) { overwrite(memory); };
  after<&Table::clEnqueueCopyBufferRect>(copied);
  after<&Table::clEnqueueCopyImage>(copied);
  after<&Table::clEnqueueCopyImageToBuffer>(copied);
  after<&Table::clEnqueueCopyBufferToImage>(copied);
}

}  // namespace
}  // namespace cldrift::layer

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

__attribute__((visibility("default"))) cl_int CL_API_CALL clGetLayerInfo(cl_layer_info name, size_t room,
                                                                         void* value, size_t* size) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || (value != nullptr && room < sizeof(version))) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, &version, sizeof(version));
  if (size != nullptr) *size = sizeof(version);
  return CL_SUCCESS;
}

__attribute__((visibility("default"))) cl_int CL_API_CALL clInitLayer(cl_uint entries,
                                                                      const cl_icd_dispatch* target,
                                                                      cl_uint* own_entries,
                                                                      const cl_icd_dispatch** own) {
  using namespace cldrift::layer;
  *own_entries = std::min<cl_uint>(entries, sizeof(cl_icd_dispatch) / sizeof(void*));
  std::memcpy(&state().next, target, *own_entries * sizeof(void*));
  state().own = state().next;
  *own = &state().own;
  const char* path = std::getenv("CLDRIFT_RECORDS");
  if (path == nullptr) return CL_SUCCESS;
  state().recorder.emplace(path);
  if (const char* kernel = std::getenv("CLDRIFT_KEEP")) state().kernel_to_keep = kernel;
  watch_programs();
  watch_kernels();
  watch_memory();
  return CL_SUCCESS;
}
}
// NOLINTEND(readability-identifier-naming)
