// In the archive, this stands in the place of each program that was built for a newer C library than the
// machine may have. As NAME, it runs NAME.elf with the loader and the libraries of CLDRIFT_RUNTIME, a folder
// that is given from its own. It sets no variable that another loader reads, so the user's programs get none
// of those libraries. scripts/archive builds it.
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include <sys/auxv.h>
#include <unistd.h>

#include "support/hidden_variables.h"

#ifndef CLDRIFT_RUNTIME
#define CLDRIFT_RUNTIME "runtime"
#endif

namespace {

int fail(const char* path) {
  std::fprintf(
      stderr,
      "cldrift: error: cannot run %s: %s; link to bin/cldrift, and do not copy it out of its folder\n", path,
      std::strerror(errno));
  return 2;
}

}  // namespace

int main(int argc, char** argv) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel passes it
  const char* called = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  const std::unique_ptr<char, decltype(&std::free)> resolved(realpath(called, nullptr), std::free);
  if (!resolved) return fail(called);
  const std::string self = resolved.get();
  const std::size_t slash = self.rfind('/');
  const std::string program = self + ".elf";
  if (access(program.c_str(), R_OK) != 0) return fail(program.c_str());
  // A link to the loader under the program's name, which is the name that `top` then shows.
  const std::string loader = self.substr(0, slash) + "/" CLDRIFT_RUNTIME + self.substr(slash);
  // The loader would split the folder's full path at a colon.
  constexpr const char* libraries = "$ORIGIN/" CLDRIFT_RUNTIME;

  std::vector<const char*> words{loader.c_str(), "--inhibit-cache", "--library-path", libraries,
                                 program.c_str()};
  if (argc > 1) words.insert(words.end(), argv + 1, argv + argc);
  words.push_back(nullptr);
  for (const auto& [name, hidden] : cldrift::support::hidden_variables)
    cldrift::support::move_variable(name, hidden);
  execv(loader.c_str(), const_cast<char**>(words.data()));
  return fail(loader.c_str());
}
