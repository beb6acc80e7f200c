#include "devices/recorded_run.h"

#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "devices/system.h"
#include "ir/request.h"

namespace cldrift::devices {
namespace {

using Words = std::vector<std::string>;

Words environment_for(std::map<std::string, std::string> variables) {
  for (const char* name : {"RECORDS", "KEEP", "TRACE", "TRACE_MIB", "TRACE_ALL", "STAND_INS"})
    variables.try_emplace(std::string("CLDRIFT_") + name);
  std::string& layers = variables["OPENCL_LAYERS"] = companion("../lib/cldrift/libcldrift-capture.so");
  if (const char* others = std::getenv("OPENCL_LAYERS"); others != nullptr && *others != '\0')
    layers = fmt::format("{}:{}", others, layers);
  // A program that comes from a cache of binaries has no source to record.
  variables["PYOPENCL_NO_CACHE"] = "1";
  variables["VIENNACL_CACHE_PATH"] = "";
  Words entries;
  for (char** entry = environ; *entry != nullptr; ++entry)
    if (!variables.contains(llvm::StringRef(*entry).split('=').first.str())) entries.emplace_back(*entry);
  for (const auto& [name, value] : variables)
    if (!value.empty()) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> pointers_to(const Words& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = const_cast<char*>(words[i].c_str());
  return pointers;
}

pid_t start(const RecordedRun& run, const sigset_t& mask) {
  const Words environment = environment_for(run.settings);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  if (!run.input.empty())
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, run.input.c_str(), O_RDONLY, 0);
  if (!run.output.empty()) {
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, run.output.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                     0666);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int error = posix_spawnp(&child, run.command[0].c_str(), &files, &attributes,
                                 pointers_to(run.command).data(), pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  if (error != 0)
    throw ir::InputError(fmt::format("cannot run {}: {}", run.command[0], std::strerror(error)));
  return child;
}

}  // namespace

HeldSignals::HeldSignals() {
  sigemptyset(&held);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGCHLD}) sigaddset(&held, number);
  sigprocmask(SIG_BLOCK, &held, &before);
}

HeldSignals::~HeldSignals() { sigprocmask(SIG_SETMASK, &before, nullptr); }

int HeldSignals::take() const {
  const timespec at_once{};
  int number = SIGCHLD;
  while (number == SIGCHLD) number = sigtimedwait(&held, nullptr, &at_once);
  return std::max(number, 0);
}

// A signal is for the program. What it did until then is still worth writing. A terminal sends its own to
// both.
Ended run_recorded(const RecordedRun& run, const HeldSignals& signals) {
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = start(run, signals.before);
  Ended ended;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t sender{};
    const int number = sigwaitinfo(&signals.held, &sender);
    if (number <= 0 || number == SIGCHLD) continue;
    ended.interruption = number;
    if (sender.si_code != SI_KERNEL) kill(child, number);
  }
  if (const int late = signals.take()) ended.interruption = late;
  ended.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  ended.status = ended.signal != 0 ? 128 + ended.signal : WEXITSTATUS(status);
  return ended;
}

}  // namespace cldrift::devices
