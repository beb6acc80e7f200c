#include "support/installation.h"

#include <cstdlib>

#include <llvm/Support/Program.h>
#include <sys/auxv.h>

#include "support/hidden_variables.h"

namespace cldrift::support {

namespace fs = std::filesystem;

const fs::path& own_program() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel passes it
  static const fs::path path = fs::weakly_canonical(reinterpret_cast<const char*>(getauxval(AT_EXECFN)));
  return path;
}

std::optional<fs::path> bundled(const std::string& name) {
  const fs::path path = own_program().parent_path().parent_path() / "lib/cldrift" / name;
  std::error_code ignored;
  return fs::exists(path, ignored) ? std::optional(path) : std::nullopt;
}

std::optional<std::string> find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  if (const std::optional<fs::path> path = bundled(name)) return *path;
  const llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(name);
  return found ? std::optional(*found) : std::nullopt;
}

void restore_environment() {
  for (const auto& [name, hidden] : hidden_variables) move_variable(hidden, name);
}

}  // namespace cldrift::support
