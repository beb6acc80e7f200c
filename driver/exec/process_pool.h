// Child processes that exchange messages with this one, under limits of time and memory.
#pragma once

#include <chrono>
#include <csignal>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>

#include "support/files.h"

namespace cldrift::driver {

// A signal such as Ctrl-C's ended the run.
struct Interrupted : std::runtime_error {
  explicit Interrupted(int number) : std::runtime_error("interrupted"), signal(number) {}
  int signal;
};

class Channel {
 public:
  explicit Channel(int socket) : socket_(socket) {}

  // If the other side is gone, that shows on receiving.
  void send(const std::string& message) const;
  // Waits. Gives nothing once the other side is gone.
  std::optional<std::string> receive();

 private:
  friend class ProcessPool;
  bool read_some();
  std::optional<std::string> take();

  int socket_;
  std::string buffer_;
};

// While it exists, the signals that end a program wait for `next`. It takes its workers, their own children
// and their temporary files with it.
class ProcessPool {
 public:
  using Id = int;
  struct Event {
    Id worker = 0;
    std::optional<std::string> message;
    std::string ending;  // in its place: "crashed (Segmentation fault)". The worker is gone
  };

  explicit ProcessPool(unsigned megabytes);
  ProcessPool(const ProcessPool&) = delete;
  ProcessPool& operator=(const ProcessPool&) = delete;
  ~ProcessPool();

  // The body runs in a copy of this process. Each limit is on the time until the worker's next message.
  Id start(const std::function<void(Channel&)>& body, unsigned seconds);
  void send(Id worker, const std::string& message, unsigned seconds);
  // Gives its status, as `waitpid` does.
  int stop(Id worker);
  // These throw Interrupted. The first gives nothing if a moment passes without an event.
  std::optional<Event> next();
  void notice_signals() const;

 private:
  struct Worker {
    Channel channel;
    unsigned seconds;
    std::chrono::steady_clock::time_point since = std::chrono::steady_clock::now();
  };
  [[noreturn]] void become_worker(const std::function<void(Channel&)>& body, int socket, int parent) const;
  std::string ending_of(Id worker);

  unsigned megabytes_;
  std::map<Id, Worker> workers_;
  sigset_t former_mask_{};
  int signals_;
  std::optional<support::TemporaryFolder> scratch_;
};

}  // namespace cldrift::driver
