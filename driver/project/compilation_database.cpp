#include "driver/project/compilation_database.h"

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
  if (has(folder, flags_name)) database.for_all = frontend::read_compile_flags(folder / flags_name);
  if (has(folder, commands_name))
    for (Command& command : frontend::read_compile_commands(folder / commands_name))
      database.by_file.try_emplace(support::real_path(support::Path(command.folder) / command.file),
                                   std::move(command));
  return database;
}

const CompileFlags::Command* CompileFlags::find(const support::Path& folder, const support::Path& file) {
  if (!databases_.contains(folder)) databases_[folder] = read(folder);
  const Database& database = databases_[folder];
  if (const auto found = database.by_file.find(support::real_path(file)); found != database.by_file.end())
    return &found->second;
  return database.for_all ? &*database.for_all : nullptr;
}

Words CompileFlags::options_for(const support::Path& file) {
  const support::Path full = support::full_path(file);
  const Command* command = build_folder_.empty() ? nullptr : find(support::full_path(build_folder_), full);
  for (support::Path folder = full;
       build_folder_.empty() && command == nullptr && folder.has_relative_path();) {
    folder = folder.parent_path();
    command = find(folder, full);
    if (command == nullptr) command = find(folder / "build", full);
  }
  return command != nullptr ? support::rebase_options(frontend::build_options_of(*command),
                                                      support::spelled_like(command->folder, file))
                            : Words();
}

}  // namespace cldrift::driver
