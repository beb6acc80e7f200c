// Starts a program with the capture layer loaded.
#include <csignal>
#include <cstring>

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "devices/capture.h"
#include "devices/system.h"

namespace cldrift::devices {

int run_recorded(const std::vector<std::string>& command, const std::string& records_path,
                 const std::string& kept_kernel) {
  std::string layers = companion("../lib/cldrift/libcldrift-capture.so");
  if (const char* others = std::getenv("OPENCL_LAYERS"); others != nullptr && *others != '\0')
    layers = fmt::format("{}:{}", others, layers);
  setenv("OPENCL_LAYERS", layers.c_str(), 1);
  setenv("CLDRIFT_RECORDS", records_path.c_str(), 1);
  setenv("CLDRIFT_KEEP", kept_kernel.c_str(), 1);
  // A program that comes from a cache of binaries has no source to record.
  setenv("PYOPENCL_NO_CACHE", "1", 1);
  unsetenv("VIENNACL_CACHE_PATH");

  std::vector<char*> words(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) words[i] = const_cast<char*>(command[i].c_str());
  pid_t child = 0;
  if (const int error = posix_spawnp(&child, words[0], nullptr, nullptr, words.data(), environ))
    throw ir::InputError(fmt::format("cannot run {}: {}", command[0], std::strerror(error)));
  // Ctrl-C is for the program. What it did until then is still worth writing.
  const auto on_interrupt = std::signal(SIGINT, SIG_IGN);
  int status = 0;
  waitpid(child, &status, 0);
  std::signal(SIGINT, on_interrupt);
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace cldrift::devices
