#include "launches.h"

#include <algorithm>
#include <deque>
#include <utility>

#include <unistd.h>

#include "events.h"
#include "reads.h"

namespace cldrift::layer {
namespace {

constexpr std::size_t max_pending_bytes = std::size_t{1} << 30;  // while the host must not be held up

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

void deliver_first(cl_int status) {
  Pending first = std::move(watch().pending.front());
  watch().pending.pop_front();
  watch().pending_bytes -= first.cost();
  first.deliver(status == CL_COMPLETE);
}

// Delivers what has arrived, and gives the event to wait for if more than `limit` bytes are left.
cl_event deliver_arrived(std::size_t limit) {
  const std::scoped_lock lock(watch().mutex);
  for (std::deque<Pending>& pending = watch().pending; !pending.empty();) {
    cl_event done = pending.front().done;
    const cl_int status = status_of(done);
    if (status > CL_COMPLETE) {
      if (watch().pending_bytes <= limit || has_open_user_event()) return nullptr;
      next().clRetainEvent(done);
      return done;
    }
    deliver_first(status);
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

// What may still be waiting for a user event is lost.
void finish(int status) {
  if (getpid() != watch().process) return;
  deliver(0);
  const std::scoped_lock lock(watch().mutex);
  while (!watch().pending.empty()) deliver_first(status_of(watch().pending.front().done));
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
    read.start(queue, memory, waits);
    if (read.done != nullptr) waits = {read.done};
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
    const auto last =
        std::find_if(pending.rbegin(), pending.rend(), [](const Pending& each) { return each.done; });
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
    return next().clEnqueueNDRangeKernel(queue, handle, dimensions, offset, global, local, count, waits,
                                         event);
  const Range range{dimensions, offset, global, local};
  Chain chain({waits, waits + count});
  chain.queue = queue;
  chain.kernel = kernel_of(handle);
  chain.sizes = range.text();
  for (std::size_t index = 0; index < chain.kernel.arguments.size(); ++index)
    chain.memories.push_back(
        memory_of(chain.kernel.signature->parameters[index], chain.kernel.arguments[index]));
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
  // A callback of the host's may ask too, while another thread launches.
  after<&Table::clGetEventInfo>([](auto...) {
    if (const std::unique_lock lock(watch().mutex, std::try_to_lock); lock) deliver_and_flush();
  });
}

void report_missed(const std::string& what) {
  const std::scoped_lock lock(watch().mutex);
  watch().observer->miss(what);
}

}  // namespace cldrift::layer
