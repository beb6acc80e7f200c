// Build options from compile_commands.json and compile_flags.txt, as clangd finds them.
#pragma once

#include <map>
#include <optional>

#include "driver/paths.h"
#include "driver/task.h"

namespace cldrift::driver {

class CompileFlags {
 public:
  // With a build folder, only the files in it count. Throws ir::InputError if it has neither.
  explicit CompileFlags(const std::string& build_folder);

  // From the nearest folder above the file that speaks of it. Options that clBuildProgram does not have are
  // left out. Throws ir::InputError.
  Words options_for(const Path& file);

 private:
  struct Command {
    Path folder;
    Words words;
  };
  struct Database {
    std::map<Path, Command> by_file;
    std::optional<Command> for_all;
  };
  const Command* find(const Path& folder, const Path& file);
  static Database read(const Path& folder);

  std::string build_folder_;
  std::map<Path, Database> databases_;
};

}  // namespace cldrift::driver
