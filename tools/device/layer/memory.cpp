#include "memory.h"

#include <algorithm>
#include <map>

namespace cldrift::layer {
namespace {

constexpr std::size_t max_users = 256;

struct Known {
  std::map<void*, std::shared_ptr<Memory>> memories;
  bool clears = false;
};
Known& known() { return the<Known>(); }

template <class Value>
Value property(cl_mem memory, cl_uint name) {
  return info<Value>(next().clGetMemObjectInfo, memory, name);
}

std::shared_ptr<Memory> find(void* handle) {
  const auto lock = locked();
  const auto found = known().memories.find(handle);
  return found != known().memories.end() ? found->second : nullptr;
}

// The handle has to be that of a buffer or an image, or null.
std::shared_ptr<Memory> adopt(cl_mem handle) {
  if (handle == nullptr) return nullptr;
  if (std::shared_ptr<Memory> seen = find(handle)) return seen;
  auto memory = std::make_shared<Memory>();
  const std::shared_ptr<Memory> parent = adopt(property<cl_mem>(handle, CL_MEM_ASSOCIATED_MEMOBJECT));
  memory->handle = handle;
  memory->is_buffer = property<cl_mem_object_type>(handle, CL_MEM_TYPE) == CL_MEM_OBJECT_BUFFER;
  memory->storage = parent ? parent->storage : std::make_shared<Storage>();
  memory->begin = (parent ? parent->begin : 0) + property<std::size_t>(handle, CL_MEM_OFFSET);
  memory->end = memory->begin + property<std::size_t>(handle, CL_MEM_SIZE);
  (locked(), known().memories[handle] = memory);
  next().clSetMemObjectDestructorCallback(
      handle, [](cl_mem gone, void*) { (locked(), known().memories.erase(gone)); }, nullptr);
  return memory;
}

void clear(const Memory& memory) {
  if ((property<cl_mem_flags>(memory.handle, CL_MEM_FLAGS) & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) !=
          0 ||
      property<cl_mem>(memory.handle, CL_MEM_ASSOCIATED_MEMOBJECT) != nullptr)
    return;
  auto* const context = property<cl_context>(memory.handle, CL_MEM_CONTEXT);
  const std::vector devices = list_info<cl_device_id>(next().clGetContextInfo, context, CL_CONTEXT_DEVICES);
  cl_command_queue queue =
      devices.empty() ? nullptr : next().clCreateCommandQueue(context, devices[0], 0, nullptr);
  if (queue == nullptr) return;
  const std::array<cl_uint, 4> zeros{};
  if (memory.is_buffer) {
    const std::size_t size = memory.end - memory.begin;
    next().clEnqueueFillBuffer(queue, memory.handle, zeros.data(), size % 4 == 0 ? 4 : 1, 0, size, 0, nullptr,
                               nullptr);
  } else {
    std::vector<std::size_t> region = shape_of(memory.handle);
    region.resize(3, 1);
    next().clEnqueueFillImage(queue, memory.handle, zeros.data(), Region{}.data(), region.data(), 0, nullptr,
                              nullptr);
  }
  next().clFinish(queue);
  next().clReleaseCommandQueue(queue);
}

struct Stretch {
  std::shared_ptr<Memory> memory;
  std::size_t begin = 0;
  std::size_t end = 0;
};

Stretch bytes_of(cl_mem handle, std::size_t offset, std::size_t size) {
  const std::shared_ptr<Memory> memory = adopt(handle);
  return {memory, memory->begin + offset, memory->begin + offset + size};
}

Stretch all_of(cl_mem handle) { return bytes_of(handle, 0, property<std::size_t>(handle, CL_MEM_SIZE)); }

// All of it if the region is as large, and otherwise no byte for certain.
Stretch covered_by(cl_mem handle, const std::size_t* region) {
  const Stretch all = all_of(handle);
  std::size_t size = all.memory->is_buffer ? all.end - all.begin : 1;
  for (const std::size_t extent : all.memory->is_buffer ? std::vector<std::size_t>() : shape_of(handle))
    size *= extent;
  return region[0] * region[1] * region[2] == size ? all : Stretch{all.memory};
}

// A user whose middle is overwritten keeps all its bytes.
void overwrite(const Stretch& written) {
  const auto lock = locked();
  Storage& storage = *written.memory->storage;
  ++storage.version;
  for (User& user : storage.users) {
    if (written.begin <= user.begin) user.begin = std::max(user.begin, written.end);
    if (written.end >= user.end) user.end = std::min(user.end, written.begin);
  }
  std::erase_if(storage.users, [](const User& user) { return user.begin >= user.end; });
}

void put_first(Storage& storage, const User& user) {
  std::erase_if(storage.users, [&](const User& other) {
    return other.kernel == user.kernel && other.index == user.index && user.begin <= other.begin &&
           other.end <= user.end;
  });
  storage.users.insert(storage.users.begin(), user);
  storage.users.resize(std::min(storage.users.size(), max_users));
}

// What kernels left in the source may now lie anywhere in `reached`.
void copy(const Stretch& source, const Stretch& written, const Stretch& reached) {
  const std::vector<User> users =
      users_of({.storage = source.memory->storage, .begin = source.begin, .end = source.end});
  overwrite(written);
  const auto lock = locked();
  for (auto user = users.rbegin(); user != users.rend(); ++user) {
    // One that may have left some of these bytes alone must not hide those before it.
    const bool is_whole =
        written.begin < written.end && user->begin <= source.begin && source.end <= user->end;
    put_first(*reached.memory->storage,
              {user->kernel, user->index, reached.begin, reached.end, is_whole && user->is_whole});
  }
}

void watch_creation() {
  const auto made = [](cl_mem handle, auto...) {
    if (const std::shared_ptr<Memory> memory = adopt(handle); memory && known().clears) clear(*memory);
  };
  after<&Table::clCreateBuffer>(made);
  after<&Table::clCreateBufferWithProperties>(made);
  after<&Table::clCreateSubBuffer>(made);
  after<&Table::clCreateImage>(made);
  after<&Table::clCreateImage2D>(made);
  after<&Table::clCreateImage3D>(made);
  after<&Table::clCreateImageWithProperties>(made);
}

// Shows the observer the arguments after the queue, of each call that succeeds.
template <auto Member, class Observer>
void after_command(Observer /*observer*/) {
  after<Member>([](auto result, cl_command_queue, auto... args) {
    if constexpr (std::is_pointer_v<decltype(result)>) {
      if (result != nullptr) Observer()(args...);
    } else if (result == CL_SUCCESS) {
      Observer()(args...);
    }
  });
}

using Size = std::size_t;
using Sizes = const std::size_t*;

void watch_writes() {
  after_command<&Table::clEnqueueWriteBuffer>(
      [](cl_mem to, cl_bool, Size offset, Size size, auto...) { overwrite(bytes_of(to, offset, size)); });
  after_command<&Table::clEnqueueFillBuffer>(
      [](cl_mem to, auto, auto, Size offset, Size size, auto...) { overwrite(bytes_of(to, offset, size)); });
  after_command<&Table::clEnqueueWriteBufferRect>(
      [](cl_mem to, cl_bool, Sizes, Sizes, Sizes region, auto...) { overwrite(covered_by(to, region)); });
  const auto painted = [](cl_mem to, auto, Sizes, Sizes region, auto...) {
    overwrite(covered_by(to, region));
  };
  after_command<&Table::clEnqueueWriteImage>(painted);
  after_command<&Table::clEnqueueFillImage>(painted);
  // Under any other flag, the host may keep what it finds.
  constexpr cl_map_flags discards = CL_MAP_WRITE_INVALIDATE_REGION;
  after_command<&Table::clEnqueueMapBuffer>(
      [](cl_mem to, cl_bool, cl_map_flags flags, Size offset, Size size, auto...) {
        overwrite(bytes_of(to, offset, flags == discards ? size : 0));
      });
  after_command<&Table::clEnqueueMapImage>(
      [](cl_mem to, cl_bool, cl_map_flags flags, Sizes, Sizes region, auto...) {
        overwrite(flags == discards ? covered_by(to, region) : bytes_of(to, 0, 0));
      });
  after_command<&Table::clEnqueueUnmapMemObject>([](cl_mem to, auto...) { overwrite(bytes_of(to, 0, 0)); });
}

void watch_copies() {
  after_command<&Table::clEnqueueCopyBuffer>(
      [](cl_mem from, cl_mem to, Size start, Size offset, Size size, auto...) {
        copy(bytes_of(from, start, size), bytes_of(to, offset, size), bytes_of(to, offset, size));
      });
  const auto by_region = [](cl_mem from, cl_mem to, auto, Sizes, Sizes region, auto...) {
    copy(all_of(from), covered_by(to, region), all_of(to));
  };
  after_command<&Table::clEnqueueCopyBufferRect>(by_region);
  after_command<&Table::clEnqueueCopyImage>(by_region);
  after_command<&Table::clEnqueueCopyBufferToImage>(by_region);
  after_command<&Table::clEnqueueCopyImageToBuffer>(
      [](cl_mem from, cl_mem to, Sizes, Sizes region, Size offset, auto...) {
        const auto texel = info<std::size_t>(next().clGetImageInfo, from, CL_IMAGE_ELEMENT_SIZE);
        const Stretch written = bytes_of(to, offset, region[0] * region[1] * region[2] * texel);
        copy(all_of(from), written, written);
      });
}

}  // namespace

std::shared_ptr<Memory> memory_of(const Parameter& parameter, const Argument& argument) {
  if (parameter.passing == Parameter::Passing::unknown) return find(argument.handle());
  return parameter.is_memory() ? adopt(static_cast<cl_mem>(argument.handle())) : nullptr;
}

std::vector<User> users_of(const Memory& memory) {
  std::vector<User> users = (locked(), memory.storage->users);
  std::erase_if(users,
                [&](const User& user) { return user.end <= memory.begin || memory.end <= user.begin; });
  return users;
}

void add_user(const Memory& memory, const std::shared_ptr<const Signature>& kernel, cl_uint index) {
  (locked(), put_first(*memory.storage, {kernel, index, memory.begin, memory.end}));
}

std::vector<std::size_t> shape_of(cl_mem image) {
  std::vector<std::size_t> shape;
  for (const cl_uint name : {CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH, CL_IMAGE_ARRAY_SIZE})
    if (const auto size = info<std::size_t>(next().clGetImageInfo, image, name); size > 0 && shape.size() < 3)
      shape.push_back(size);
  return shape;
}

void watch_memory(bool clears) {
  known().clears = clears;
  watch_creation();
  watch_writes();
  watch_copies();
}

}  // namespace cldrift::layer
