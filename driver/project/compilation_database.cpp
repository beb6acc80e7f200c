#include "driver/project/compilation_database.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/Support/FileSystem.h>

namespace cldrift::driver {
namespace {

constexpr const char* commands_name = "compile_commands.json";
constexpr const char* flags_name = "compile_flags.txt";

bool has(const support::Path& folder, const char* name) {
  return llvm::sys::fs::is_regular_file((folder / name).string());
}

}  // namespace

CompileFlags::CompileFlags(const std::string& build_folder) : build_folder_(build_folder) {
  if (!build_folder.empty() && !has(build_folder, commands_name) && !has(build_folder, flags_name))
    throw ir::InputError(fmt::format("{} holds neither {} nor {}", build_folder, commands_name, flags_name));
}

CompileFlags::Database CompileFlags::read(const support::Path& folder) {
  Database database;
  if (has(folder, flags_name)) database.for_all = {frontend::read_compile_flags(folder / flags_name)};
  if (has(folder, commands_name))
    for (const Command& command : frontend::read_compile_commands(folder / commands_name))
      database.by_file[support::real_path(support::Path(command.folder) / command.file)].push_back(command);
  return database;
}

std::span<const CompileFlags::Command> CompileFlags::find(const support::Path& folder,
                                                          const support::Path& file) {
  if (!databases_.contains(folder)) databases_[folder] = read(folder);
  const Database& database = databases_[folder];
  const auto found = database.by_file.find(support::real_path(file));
  return found != database.by_file.end() ? found->second : database.for_all;
}

// Of several commands for one file, the first gives the macros, and any may relax the arithmetic.
Words CompileFlags::options_for(const support::Path& file) {
  const support::Path full = support::full_path(file);
  std::span<const Command> commands;
  if (!build_folder_.empty()) commands = find(support::full_path(build_folder_), full);
  for (support::Path folder = full;
       build_folder_.empty() && commands.empty() && folder.has_relative_path();) {
    folder = folder.parent_path();
    commands = find(folder, full);
    if (commands.empty()) commands = find(folder / "build", full);
  }
  if (commands.empty()) return {};
  Words options = support::rebase_options(frontend::build_options_of(commands[0]),
                                          support::spelled_like(commands[0].folder, file));
  for (const Command& other : commands.subspan(1))
    for (const std::string& option : frontend::build_options_of(other))
      if (frontend::relaxes_arithmetic(option) && std::ranges::count(options, option) == 0)
        options.push_back(option);
  return options;
}

}  // namespace cldrift::driver
