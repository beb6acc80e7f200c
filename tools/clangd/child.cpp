// LLVM's ExecuteAndWait will not do: its limit is a signal, which any thread of clangd may get.
#include "tools/clangd/child.h"

#include <csignal>
#include <cstring>
#include <optional>
#include <system_error>
#include <thread>

#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cldrift::clangd {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr Seconds time_to_clean_up(0.2);

class MemoryFile {
 public:
  explicit MemoryFile(std::string_view text = "") : descriptor(memfd_create("cldrift", MFD_CLOEXEC)) {
    if (pwrite(descriptor, text.data(), text.size(), 0) != std::ssize(text))
      throw std::system_error(errno, std::generic_category(), "cannot hand the text over");
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor); }

  std::string text() const {
    std::string bytes(lseek(descriptor, 0, SEEK_END), '\0');
    bytes.resize(std::max<ssize_t>(pread(descriptor, bytes.data(), bytes.size(), 0), 0));
    return bytes;
  }

  const int descriptor;
};

// The child leads a process group of its own.
pid_t spawn(std::vector<std::string>& command, std::initializer_list<int> streams) {
  std::vector<char*> words(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) words[i] = command[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int next = 0;
  for (const int stream : streams) posix_spawn_file_actions_adddup2(&actions, stream, next++);
  posix_spawn_file_actions_addclosefrom_np(&actions, next);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int error = posix_spawn(&child, words[0], &actions, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
  return child;
}

std::optional<int> wait_for(pid_t child, Seconds limit) {
  const auto start = std::chrono::steady_clock::now();
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() - start > limit) return std::nullopt;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return status;
}

}  // namespace

Finished run_child(std::vector<std::string> command, std::string_view input, Seconds limit) {
  const MemoryFile in(input);
  const MemoryFile out;
  const MemoryFile err;
  const pid_t child = spawn(command, {in.descriptor, out.descriptor, err.descriptor});
  const std::optional<int> status = wait_for(child, limit);
  if (!status) {
    kill(-child, SIGTERM);
    if (!wait_for(child, time_to_clean_up)) {
      kill(-child, SIGKILL);
      waitpid(child, nullptr, 0);
    }
    throw std::runtime_error(
        fmt::format("it took more than {} s; CLDRIFT_PLUGIN_TIMEOUT allows more", limit.count()));
  }
  if (WIFSIGNALED(*status))
    throw std::runtime_error(fmt::format("it died of a signal ({})", strsignal(WTERMSIG(*status))));
  return {WEXITSTATUS(*status), out.text(), err.text()};
}

}  // namespace cldrift::clangd
