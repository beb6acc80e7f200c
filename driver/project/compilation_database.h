// Build options from compile_commands.json and compile_flags.txt, as clangd finds them.
#pragma once

#include <map>
#include <span>

#include "driver/kernel_task.h"
#include "frontend/compilation_database.h"
#include "support/paths.h"

namespace cldrift::driver {

class CompileFlags {
 public:
  // With a build folder, only the files in it count. Throws ir::InputError if it has neither.
  explicit CompileFlags(const std::string& build_folder);

  // From the nearest folder above the file that speaks of it. Throws ir::InputError.
  Words options_for(const support::Path& file);

 private:
  using Command = frontend::CompileCommand;
  struct Database {
    std::map<support::Path, std::vector<Command>> by_file;
    std::vector<Command> for_all;
  };
  std::span<const Command> find(const support::Path& folder, const support::Path& file);
  static Database read(const support::Path& folder);

  std::string build_folder_;
  std::map<support::Path, Database> databases_;
};

}  // namespace cldrift::driver
