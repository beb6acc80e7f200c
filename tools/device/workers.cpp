#include "workers.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <deque>
#include <list>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "frames.h"
#include "opencl.h"

namespace cldrift::device {
namespace {

using Clock = std::chrono::steady_clock;
// A message is a list of strings. On the pipe, each string and the whole have their length in front.
using Message = std::vector<std::string>;
using Send = std::function<void(const Message&)>;

constexpr int build_factor = 10;

// A child process that sends messages. It does not outlive this object, or this process.
class Child {
 public:
  explicit Child(const std::function<void(const Send&)>& work) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
    std::fflush(nullptr);
    pid_ = fork();
    if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "fork");
    if (pid_ == 0) serve(work, ends[1]);
    close(ends[1]);
    pipe_ = ends[0];
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    stop();
    close(pipe_);
  }

  pollfd awaited() const { return {pipe_, POLLIN, 0}; }
  // Takes what has arrived. Gives false once the child has gone.
  bool receive() {
    char block[1 << 16];
    const ssize_t count = read(pipe_, block, sizeof(block));
    if (count > 0) pending_.append(block, static_cast<std::size_t>(count));
    return count > 0;
  }
  std::optional<Message> next() {
    std::optional<std::string> frame = take_frame(pending_);
    if (!frame) return std::nullopt;
    Message message;
    while (std::optional<std::string> part = take_frame(*frame)) message.push_back(std::move(*part));
    return message;
  }
  // Says how it ended.
  std::string stop() {
    if (pid_ == 0) return "";
    int status = 0;
    kill(pid_, SIGKILL);
    waitpid(std::exchange(pid_, 0), &status, 0);
    return WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                               : "exit status " + std::to_string(WEXITSTATUS(status));
  }

 private:
  [[noreturn]] static void serve(const std::function<void(const Send&)>& work, int pipe) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // Kernels print, and so do compilers. Neither is a result.
    const int null = open("/dev/null", O_WRONLY);
    dup2(null, STDOUT_FILENO);
    dup2(null, STDERR_FILENO);
    std::FILE* stream = fdopen(pipe, "w");
    const Send send = [&](const Message& message) {
      std::string text;
      for (const std::string& part : message) text += framed(part);
      text = framed(text);
      std::fwrite(text.data(), 1, text.size(), stream);
      std::fflush(stream);
    };
    try {
      work(send);
    } catch (const std::exception& error) {
      send({"refused", error.what()});
    }
    _exit(0);
  }

  pid_t pid_ = 0;
  int pipe_ = -1;
  std::string pending_;
};

// Takes one share of the launches through as many children as that needs.
class Worker {
 public:
  Worker(const Bundle& bundle, std::size_t device, const Limits& limits, std::vector<Result>& results)
      : bundle_(bundle), device_(device), limits_(limits), results_(results) {}

  std::deque<std::size_t> share;

  pollfd awaited() {
    if (!child_) {
      child_.emplace([&](const Send& send) { work(send); });
      deadline_ = Clock::now() + build_factor * limits_.time;
    }
    return child_->awaited();
  }

  void attend(bool readable) {
    if (!readable) {
      if (Clock::now() > deadline_) finish({"timed-out", "it was stopped at the time limit", {}});
    } else if (!child_->receive()) {
      finish({"crashed", child_->stop(), {}});
    }
    while (const std::optional<Message> message = child_ ? child_->next() : std::nullopt) {
      if (message->empty()) {
        deadline_ = Clock::now() + limits_.time;
        continue;
      }
      Result result{message->at(0), message->at(1), {}, message->size() > 2 ? std::stol((*message)[2]) : 0};
      for (std::size_t i = 3; i + 1 < message->size(); i += 2)
        result.outputs[(*message)[i]].assign((*message)[i + 1].begin(), (*message)[i + 1].end());
      finish(std::move(result));
    }
  }

 private:
  // After anything that may have damaged its memory or its context, a child is not used again.
  bool spoils(std::size_t launch, const Result& result) const {
    return bundle_.launches[launch].risky || (result.ends != "cleanly" && result.ends != "not-built");
  }

  void work(const Send& send) const {
    Session session(all_devices().at(device_), bundle_.programs);
    for (const std::size_t launch : share) {
      const Result result = session.run(bundle_.launches[launch], [&] { send({}); });
      Message message{result.ends, result.message, std::to_string(result.nanoseconds)};
      for (const auto& [name, bytes] : result.outputs)
        message.insert(message.end(), {name, {bytes.begin(), bytes.end()}});
      send(message);
      if (spoils(launch, result)) return;
    }
  }

  void finish(Result result) {
    const std::size_t launch = share.front();
    share.pop_front();
    if (share.empty() || spoils(launch, result)) child_.reset();
    results_[launch] = std::move(result);
    deadline_ = Clock::now() + build_factor * limits_.time;
  }

  const Bundle& bundle_;
  std::size_t device_;
  const Limits& limits_;
  std::vector<Result>& results_;
  std::optional<Child> child_;
  Clock::time_point deadline_;
};

}  // namespace

std::vector<Identity> list_devices(const Limits& limits) {
  Child child([](const Send& send) {
    Message message{"listed"};
    for (cl_device_id device : all_devices()) {
      const auto [name, platform, driver] = identity_of(device);
      message.insert(message.end(), {name, platform, driver});
    }
    send(message);
  });
  const auto patience = static_cast<int>(std::chrono::milliseconds(build_factor * limits.time).count());
  std::optional<Message> message;
  for (pollfd awaited = child.awaited(); !message && poll(&awaited, 1, patience) > 0 && child.receive();)
    message = child.next();
  if (!message || message->at(0) != "listed")
    throw std::runtime_error("an OpenCL driver failed while its devices were listed: " +
                             (message ? message->at(1) : child.stop()));
  std::vector<Identity> devices;
  for (std::size_t i = 1; i + 2 < message->size(); i += 3)
    devices.push_back({(*message)[i], (*message)[i + 1], (*message)[i + 2]});
  return devices;
}

std::vector<Result> run_bundle(const Bundle& bundle, std::size_t device, const Limits& limits) {
  std::vector<Result> results(bundle.launches.size(),
                              {"skipped", "it may hang or overrun; --risky runs it", {}});
  std::list<Worker> workers;
  for (std::size_t share = 0; share < limits.workers; ++share) {
    Worker& worker = workers.emplace_back(bundle, device, limits, results);
    for (std::size_t i = 0; i < results.size(); ++i)
      if (const Launch& launch = bundle.launches[i];
          launch.stages.back().program % limits.workers == share && (limits.risky || !launch.risky))
        worker.share.push_back(i);
  }
  while (workers.remove_if([](const Worker& worker) { return worker.share.empty(); }), !workers.empty()) {
    std::vector<pollfd> awaited(workers.size());
    std::ranges::transform(workers, awaited.begin(), &Worker::awaited);
    poll(awaited.data(), awaited.size(), 100);
    auto event = awaited.begin();
    for (Worker& worker : workers) worker.attend(event++->revents != 0);
  }
  return results;
}

}  // namespace cldrift::device
