#include "tools/cli/version.h"

#include <fmt/core.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include "frontend/clang_installation.h"
#include "support/installation.h"
#include "support/process.h"

namespace cldrift::cli {
namespace {

std::string version_of(const std::string& solver) {
  const std::optional<std::string> path = support::find_program(solver);
  if (!path) return "is not on PATH";
  const support::Finished finished = support::run({.words = {*path, "--version"}, .seconds = 30}).value();
  llvm::SmallVector<llvm::StringRef> match;
  if (finished.status != 0 || !llvm::Regex("[0-9]+\\.[0-9][^[:space:]]*").match(finished.out, &match))
    return fmt::format("does not tell its version ({})", *path);
  return fmt::format("{} ({})", match[0].str(), *path);
}

}  // namespace

std::string version_text() {
  return fmt::format("cldrift {}\nClang {} (built in, with the headers of {})\nz3 {}\ncvc5 {}",
                     CLDRIFT_VERSION, frontend::clang_version(), frontend::clang_headers(), version_of("z3"),
                     version_of("cvc5"));
}

}  // namespace cldrift::cli
