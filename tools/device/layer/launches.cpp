#include "launches.h"

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include <unistd.h>

#include "events.h"

namespace cldrift::layer {
namespace {

constexpr std::size_t usual_pending_bytes = std::size_t{16} << 20;
constexpr std::size_t max_pending_bytes = std::size_t{1} << 30;  // while the host must not be held up
constexpr std::size_t least_cost = 4096;

// Memory that reads have used. The allocator would hand it back to the system, and take it again, at every step.
class Spare {
 public:
  using Block = std::unique_ptr<std::uint8_t[]>;

  Block take(std::size_t size) {
    std::vector<Block>& alike = blocks_[size];
    if (alike.empty()) return Block(new (std::nothrow) std::uint8_t[size]);
    Block block = std::move(alike.back());
    alike.pop_back();
    size_ -= size;
    return block;
  }
  void give(std::size_t size, Block block) {
    if (size_ + size > usual_pending_bytes || blocks_.size() > max_sizes) *this = {};
    if (block == nullptr || size > usual_pending_bytes) return;
    blocks_[size].push_back(std::move(block));
    size_ += size;
  }

 private:
  static constexpr std::size_t max_sizes = 1024;
  std::map<std::size_t, std::vector<Block>> blocks_;
  std::size_t size_ = 0;
};

struct Pending {
  cl_event done = nullptr;
  std::size_t size = 0;
  std::unique_ptr<std::uint8_t[]> bytes;
  std::optional<cl_image_format> format;
  std::string shape;
  std::function<void(const Snapshot&)> take;

  std::size_t cost() const { return std::max(size, least_cost); }
  bool make_room() {
    bytes = the<Spare>().take(size);
    return bytes != nullptr;
  }
  void deliver(bool has_arrived) const {
    Snapshot snapshot{!has_arrived, {bytes.get(), has_arrived ? size : 0}, shape};
    const std::optional<Texels> texels = format ? texels_of(snapshot.bytes, *format) : std::nullopt;
    if (format) snapshot.channel_type = channel_type_of(*format);
    snapshot.is_raw = format && !texels;
    if (texels) snapshot.bytes = texels->bytes;
    if (texels) snapshot.exact_channels = texels->exact_channels;
    if (take) take(snapshot);
  }
};

struct Watch {
  std::recursive_mutex mutex;
  std::unique_ptr<Observer> observer;
  bool in_turn = false;
  std::deque<Pending> pending;
  std::size_t pending_bytes = 0;
  pid_t process = 0;  // that has launched
  std::optional<int> exit_status;
};
Watch& watch() { return the<Watch>(); }

const cl_event* first_of(const Events& events) { return events.empty() ? nullptr : events.data(); }
cl_uint count_of(const Events& events) { return static_cast<cl_uint>(events.size()); }
cl_int status_of(cl_event event) {
  return info<cl_int>(next().clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

cl_int read_buffer(cl_command_queue queue, cl_mem memory, const Events& waits, Pending& read) {
  const auto flags = info<cl_mem_flags>(next().clGetMemObjectInfo, memory, CL_MEM_FLAGS);
  read.size = info<std::size_t>(next().clGetMemObjectInfo, memory, CL_MEM_SIZE);
  if ((flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) == 0)
    return read.make_room() ? next().clEnqueueReadBuffer(queue, memory, CL_FALSE, 0, read.size, read.bytes.get(),
                                                         count_of(waits), first_of(waits), &read.done)
                            : CL_OUT_OF_HOST_MEMORY;
  cl_int status = CL_SUCCESS;
  cl_mem copy = next().clCreateBuffer(info<cl_context>(next().clGetMemObjectInfo, memory, CL_MEM_CONTEXT), 0,
                                      read.size, nullptr, &status);
  if (status != CL_SUCCESS) return status;
  cl_event copied = nullptr;
  status = next().clEnqueueCopyBuffer(queue, memory, copy, 0, 0, read.size, count_of(waits), first_of(waits), &copied);
  if (status == CL_SUCCESS) {
    status = read_buffer(queue, copy, {copied}, read);
    next().clReleaseEvent(copied);
  }
  next().clReleaseMemObject(copy);
  return status;
}

cl_int read_image(cl_command_queue queue, cl_mem memory, const Events& waits, Pending& read) {
  std::vector<std::size_t> region = shape_of(memory);
  read.format = info<cl_image_format>(next().clGetImageInfo, memory, CL_IMAGE_FORMAT);
  read.shape = joined(region.data(), static_cast<cl_uint>(region.size()));
  region.resize(3, 1);
  read.size =
      region[0] * region[1] * region[2] * info<std::size_t>(next().clGetImageInfo, memory, CL_IMAGE_ELEMENT_SIZE);
  if (!read.make_room()) return CL_OUT_OF_HOST_MEMORY;
  return next().clEnqueueReadImage(queue, memory, CL_FALSE, Region{}.data(), region.data(), 0, 0, read.bytes.get(),
                                   count_of(waits), first_of(waits), &read.done);
}

// Delivers what has arrived, and gives the event to wait for if more than `limit` bytes are left.
cl_event deliver_arrived(std::size_t limit) {
  const std::scoped_lock lock(watch().mutex);
  for (std::deque<Pending>& pending = watch().pending; !pending.empty();) {
    cl_event done = pending.front().done;
    const cl_int status = done != nullptr ? status_of(done) : CL_INVALID_EVENT;
    if (status > CL_COMPLETE) {
      if (watch().pending_bytes <= limit || has_open_user_event()) return nullptr;
      next().clRetainEvent(done);
      return done;
    }
    Pending arrived = std::move(pending.front());
    pending.pop_front();
    watch().pending_bytes -= arrived.cost();
    arrived.deliver(status == CL_COMPLETE);
    the<Spare>().give(arrived.size, std::move(arrived.bytes));
    if (done != nullptr) next().clReleaseEvent(done);
  }
  return nullptr;
}

// It waits without the lock, since the driver's callbacks may launch.
void deliver(std::size_t limit) {
  while (cl_event done = deliver_arrived(limit)) {
    const cl_int status = next().clWaitForEvents(1, &done);
    next().clReleaseEvent(done);
    if (status != CL_SUCCESS && status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) break;
  }
}

// The host has waited, so it may now end in any way.
void deliver_and_flush() {
  deliver(SIZE_MAX);
  const std::scoped_lock lock(watch().mutex);
  watch().observer->flush();
}

// A launch that still waits for a user event never runs.
void finish(int status) {
  if (getpid() != watch().process) return;
  deliver(0);
  const std::scoped_lock lock(watch().mutex);
  watch().exit_status = status;
  watch().observer->close(status);
}

// A launch and its reads, each of which waits for the one before it.
class Chain : public Launch {
 public:
  explicit Chain(Events host_waits) : waits(std::move(host_waits)) {}

  Events waits;

  void read(const Memory& memory, std::function<void(const Snapshot&)> take) override {
    Pending& read = steps_.emplace_back(Pending{.take = std::move(take)});
    if (watch().pending_bytes > max_pending_bytes && has_open_user_event()) return;
    if ((memory.is_buffer ? read_buffer : read_image)(queue, memory.handle, waits, read) == CL_SUCCESS)
      waits = {read.done};
    else
      read.done = nullptr;
  }
  void then(std::function<void()> act) override {
    steps_.push_back({.take = [later = std::move(act)](const Snapshot&) { later(); }});
  }

  void commit(bool has_run) {
    for (Pending& step : steps_) {
      if (!has_run) step.take = nullptr;
      watch().pending_bytes += step.cost();
      watch().pending.push_back(std::move(step));
    }
  }

  // Lets the launch wait for the latest read. That cannot hang, unless the read waits for the host.
  void take_turn() {
    const std::deque<Pending>& pending = watch().pending;
    const auto last = std::find_if(pending.rbegin(), pending.rend(), [](const Pending& each) { return each.done; });
    if (last == pending.rend() || status_of(last->done) <= CL_COMPLETE || has_open_user_event() ||
        info<cl_context>(next().clGetEventInfo, last->done, CL_EVENT_CONTEXT) !=
            info<cl_context>(next().clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT))
      return;
    if (auto* const other = info<cl_command_queue>(next().clGetEventInfo, last->done, CL_EVENT_COMMAND_QUEUE);
        other != queue)
      next().clFlush(other);
    waits.push_back(last->done);
  }

 private:
  std::vector<Pending> steps_;
};

struct Range {
  cl_uint dimensions;
  const std::size_t* offset;
  const std::size_t* global;
  const std::size_t* local;

  std::string text() const {
    const bool shifted =
        offset != nullptr && std::any_of(offset, offset + dimensions, [](std::size_t by) { return by != 0; });
    return joined(global, dimensions) + " " + joined(local, dimensions) + " " +
           (shifted ? joined(offset, dimensions) : "");
  }
};

cl_int observe(Chain& chain, cl_kernel handle, const Range& range, cl_event* event) {
  const std::scoped_lock lock(watch().mutex);
  if (watch().process == 0) {
    // Handlers run from the last to the first, so the driver is still there for this one.
    watch().process = getpid();
    on_exit([](int status, void*) { finish(status); }, nullptr);
  }
  if (watch().in_turn) chain.take_turn();
  const std::function<void()> follow = watch().observer->prepare(chain);
  cl_event done = nullptr;
  const auto enqueue = [&](cl_kernel kernel) {
    return next().clEnqueueNDRangeKernel(chain.queue, kernel, range.dimensions, range.offset, range.global,
                                         range.local, count_of(chain.waits), first_of(chain.waits), &done);
  };
  if (chain.stand_in != nullptr && enqueue(chain.stand_in) != CL_SUCCESS) chain.stand_in = nullptr;
  const cl_int status = chain.stand_in != nullptr ? CL_SUCCESS : enqueue(handle);
  if (status == CL_SUCCESS) {
    chain.waits = {done};
    follow();
    if (event != nullptr) *event = event_for_host(done, chain.waits[0]);
    next().clReleaseEvent(done);
  }
  chain.commit(status == CL_SUCCESS);
  return status;
}

cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                          const std::size_t* offset, const std::size_t* global, const std::size_t* local,
                          cl_uint count, const cl_event* waits, cl_event* event) {
  if (queue == nullptr || handle == nullptr || dimensions > 3 || global == nullptr ||
      (count == 0) != (waits == nullptr))
    return next().clEnqueueNDRangeKernel(queue, handle, dimensions, offset, global, local, count, waits, event);
  const Range range{dimensions, offset, global, local};
  Chain chain({waits, waits + count});
  chain.queue = queue;
  chain.kernel = kernel_of(handle);
  chain.sizes = range.text();
  for (std::size_t index = 0; index < chain.kernel.arguments.size(); ++index)
    chain.memories.push_back(memory_of(chain.kernel.signature->parameters[index], chain.kernel.arguments[index]));
  const cl_int status = observe(chain, handle, range, event);
  deliver(usual_pending_bytes);
  // A later handler of the host's has launched.
  if (const std::optional<int> ended = (std::scoped_lock(watch().mutex), watch().exit_status)) finish(*ended);
  return status;
}

}  // namespace

void watch_launches(std::unique_ptr<Observer> observer, bool in_turn) {
  watch().observer = std::move(observer);
  watch().in_turn = in_turn;
  watch_events();
  own().clEnqueueNDRangeKernel = launch;
  own().clEnqueueTask = [](cl_command_queue queue, cl_kernel kernel, auto... rest) {
    const std::size_t one = 1;
    return launch(queue, kernel, 1, nullptr, &one, &one, rest...);
  };
  const auto waited = [](auto...) { deliver_and_flush(); };
  after<&Table::clFinish>(waited);
  after<&Table::clWaitForEvents>(waited);
  after<&Table::clEnqueueReadBuffer>(waited);
  after<&Table::clEnqueueReadBufferRect>(waited);
  after<&Table::clEnqueueReadImage>(waited);
  after<&Table::clEnqueueMapBuffer>(waited);
  after<&Table::clEnqueueMapImage>(waited);
  after<&Table::clGetEventInfo>(waited);
}

void report_missed(const std::string& what) {
  const std::scoped_lock lock(watch().mutex);
  watch().observer->miss(what);
}

}  // namespace cldrift::layer
