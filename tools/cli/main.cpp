// The `cldrift` program.
#include <cerrno>
#include <cstring>
#include <iostream>

#include "driver/exec/process_pool.h"
#include "ir/request.h"
#include "report/escape.h"
#include "support/files.h"
#include "support/installation.h"
#include "tools/cli/command.h"

namespace cldrift::cli {

#define CLDRIFT_COMMAND(name) Command name();
#include "commands.inc"
#undef CLDRIFT_COMMAND

std::vector<Command> all_commands() {
#define CLDRIFT_COMMAND(name) name(),
  return {
#include "commands.inc"
  };
}

void write(const std::string& text, const std::string& path) {
  if (!path.empty() && path != "-") return support::write_file(path, text);
  if (!(std::cout << text << std::flush))
    throw ir::InputError(std::string("cannot write to standard output: ") + std::strerror(errno));
}

}  // namespace cldrift::cli

int main(int argc, char** argv) {
  using namespace cldrift::cli;
  cldrift::support::restore_environment();
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on the size of files is then an error like a full disk
  try {
    return parse_and_run(all_commands(), {argv + 1, argv + argc});
  } catch (const cldrift::driver::Interrupted& interrupted) {
    std::cerr << "cldrift: interrupted; no report was written\n";
    std::signal(interrupted.signal,
                SIG_DFL);  // a shell stops its script only if its child dies of the signal
    std::raise(interrupted.signal);
    return exit_wrong_call;
  } catch (const std::exception& error) {
    std::cerr << "cldrift: error: " << cldrift::report::escaped_lines(error.what()) << '\n';
    return exit_wrong_call;
  }
}
