#include "driver/exec/process_pool.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <system_error>
#include <utility>

#include <fmt/core.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/Signals.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ir/request.h"
#include "tools/device/frames.h"

namespace cldrift::driver {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int exit_out_of_memory = 86;
constexpr rlim_t stack_size = rlim_t{100} << 20;

int checked(int result, const char* what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

// Only the soft limit, so that a solver can be given its own.
void set_limit(int resource, rlim_t size) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(size, limit.rlim_max);
  setrlimit(resource, &limit);
}

}  // namespace

void Channel::send(const std::string& message) const {
  const std::string packed = framed(message);
  for (std::string_view rest = packed; !rest.empty();) {
    const ssize_t sent = ::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    rest.remove_prefix(std::max<ssize_t>(sent, 0));
  }
}

bool Channel::read_some() {
  std::array<char, 1 << 16> bytes;
  const ssize_t count = read(socket_, bytes.data(), bytes.size());
  if (count > 0) buffer_.append(bytes.data(), count);
  return count > 0 || (count < 0 && errno == EINTR);
}

std::optional<std::string> Channel::take() { return take_frame(buffer_); }

std::optional<std::string> Channel::receive() {
  std::optional<std::string> message = take();
  while (!message && read_some()) message = take();
  return message;
}

ProcessPool::ProcessPool(unsigned megabytes) : megabytes_(megabytes) {
  sigset_t ending;
  sigemptyset(&ending);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&ending, number);
  }
  signals_ = checked(signalfd(-1, &ending, SFD_CLOEXEC | SFD_NONBLOCK), "cannot watch for signals");
  sigprocmask(SIG_BLOCK, &ending, &former_mask_);
  std::signal(SIGCHLD, SIG_DFL);     // ignoring it is inherited, and would lose each worker's status
  prctl(PR_SET_CHILD_SUBREAPER, 1);  // a dead worker's solver becomes a child of this process
  try {
    scratch_.emplace();
    // NOLINTNEXTLINE(bugprone-empty-catch): only the solvers need it, and they say so
  } catch (const ir::InputError&) {
  }
}

ProcessPool::~ProcessPool() {
  while (!workers_.empty()) stop(workers_.begin()->first);
  scratch_.reset();
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  close(signals_);
  sigprocmask(SIG_SETMASK, &former_mask_, nullptr);
}

// A worker leads a process group with its solver, and ends that group if its parent dies.
void ProcessPool::become_worker(const std::function<void(Channel&)>& body, int socket, int parent) const {
  setpgid(0, 0);
  // LLVM installs its handlers once, with its first temporary file, and they let a worker run on after a
  // fatal signal.
  llvm::sys::SetInterruptFunction(nullptr);
  for (int number = 1; number < SIGRTMIN; ++number)
    std::signal(number, number == SIGXFSZ ? SIG_IGN : SIG_DFL);
  std::signal(SIGUSR2, [](int) { kill(0, SIGKILL); });
  prctl(PR_SET_PDEATHSIG, SIGUSR2);
  if (getppid() != parent) _exit(1);
  std::signal(SIGTTOU, SIG_IGN);  // outside the terminal's group, a crash's message could stop it
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  if (scratch_) setenv("TMPDIR", scratch_->path.c_str(), 1);
  set_limit(RLIMIT_STACK, stack_size);
  // ASan's shadow memory alone is past any limit.
  if (!LLVM_ADDRESS_SANITIZER_BUILD) set_limit(RLIMIT_DATA, rlim_t{megabytes_} << 20);
  std::set_new_handler([] { _exit(exit_out_of_memory); });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { _exit(exit_out_of_memory); });
  try {
    Channel channel(socket);
    body(channel);
  } catch (...) {  // nothing may unwind into the copy of the parent's stack
    _exit(1);
  }
  _exit(0);
}

ProcessPool::Id ProcessPool::start(const std::function<void(Channel&)>& body, unsigned seconds) {
  std::array<int, 2> sockets{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()), "cannot start a worker");
  const int parent = getpid();
  const Id id = checked(fork(), "cannot start a worker");
  close(sockets[id == 0 ? 0 : 1]);
  if (id == 0) become_worker(body, sockets[1], parent);
  setpgid(id, id);
  workers_.emplace(id, Worker{Channel(sockets[0]), seconds});
  return id;
}

void ProcessPool::send(Id worker, const std::string& message, unsigned seconds) {
  Worker& target = workers_.at(worker);
  target.seconds = seconds;
  target.since = Clock::now();
  target.channel.send(message);
}

int ProcessPool::stop(Id worker) {
  kill(-worker, SIGKILL);
  int status = 0;
  waitpid(worker, &status, 0);
  while (waitpid(-worker, nullptr, 0) > 0) continue;
  close(workers_.at(worker).channel.socket_);
  workers_.erase(worker);
  return status;
}

std::string ProcessPool::ending_of(Id worker) {
  const int status = stop(worker);
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
    return "was killed, by someone or for lack of memory";
  if (WIFSIGNALED(status)) return fmt::format("died of a signal ({})", strsignal(WTERMSIG(status)));
  if (WEXITSTATUS(status) == exit_out_of_memory)
    return fmt::format("needed more than {} MiB; --memory-limit allows more", megabytes_);
  return fmt::format("ended with status {}", WEXITSTATUS(status));
}

void ProcessPool::notice_signals() const {
  if (signalfd_siginfo info{}; read(signals_, &info, sizeof info) > 0)
    throw Interrupted(static_cast<int>(info.ssi_signo));
}

std::optional<ProcessPool::Event> ProcessPool::next() {
  std::vector<pollfd> watched;
  watched.reserve(workers_.size() + 1);
  for (auto& [id, worker] : workers_) {
    if (std::optional<std::string> message = worker.channel.take()) return Event{id, std::move(message)};
    watched.push_back({worker.channel.socket_, POLLIN});
  }
  watched.push_back({signals_, POLLIN});
  poll(watched.data(), watched.size(), /*timeout=*/100);
  notice_signals();
  auto state = watched.begin();
  for (auto& [key, worker] : workers_) {
    const Id id = key;
    if ((state++)->revents != 0) {
      if (!worker.channel.read_some()) return Event{id, std::nullopt, ending_of(id)};
    } else if (const unsigned seconds = worker.seconds;
               Clock::now() - worker.since > std::chrono::seconds(seconds)) {
      stop(id);
      return Event{id, std::nullopt, fmt::format("took more than {} s; --timeout allows more", seconds)};
    }
  }
  return std::nullopt;
}

}  // namespace cldrift::driver
