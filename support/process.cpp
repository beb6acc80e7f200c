#include "support/process.h"

#include <llvm/Support/Program.h>

#include "support/files.h"
#include "support/installation.h"

namespace cldrift::support {

std::optional<Finished> run(const Command& command) {
  const std::optional<std::string> program = find_program(command.words.at(0));
  if (!program) return std::nullopt;
  const TemporaryFile input(command.input);
  const TemporaryFile out("");
  const TemporaryFile err("");
  Finished finished;
  finished.status = llvm::sys::ExecuteAndWait(
      *program, std::vector<llvm::StringRef>(command.words.begin(), command.words.end()), std::nullopt,
      {llvm::StringRef(input.path), llvm::StringRef(out.path), llvm::StringRef(err.path)}, command.seconds,
      command.megabytes, &finished.failure);
  finished.out = read_file(out.path);
  finished.err = read_file(err.path);
  return finished;
}

}  // namespace cldrift::support
