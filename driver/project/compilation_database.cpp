#include "driver/project/compilation_database.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>

#include "support/files.h"

namespace cldrift::driver {
namespace {

constexpr const char* commands_name = "compile_commands.json";
constexpr const char* flags_name = "compile_flags.txt";

bool has(const support::Path& folder, const char* name) {
  return llvm::sys::fs::is_regular_file((folder / name).string());
}

Words opencl_options(const Words& words) {
  Words kept;
  for (auto at = words.begin(); at != words.end(); ++at) {
    const bool is_folder = *at == "-isystem" || *at == "-iquote";
    if ((is_folder || *at == "-D" || *at == "-U" || *at == "-I" || *at == "-include") &&
        at + 1 != words.end()) {
      if (!at[1].starts_with("opencl-c")) kept.insert(kept.end(), {is_folder ? "-I" : *at, at[1]});
      ++at;
    } else if (llvm::StringRef(*at).starts_with_insensitive("-cl-std=") ||
               llvm::StringRef(*at).starts_with_insensitive("-std=cl")) {
      kept.push_back("-cl-std=" + llvm::StringRef(*at).split('=').second.upper());
    } else if (frontend::is_build_option(*at) && *at != "-w" && *at != "-g" && *at != "-Werror") {
      kept.push_back(*at);
    }
  }
  return kept;
}

}  // namespace

CompileFlags::CompileFlags(const std::string& build_folder) : build_folder_(build_folder) {
  if (!build_folder.empty() && !has(build_folder, commands_name) && !has(build_folder, flags_name))
    throw ir::InputError(fmt::format("{} holds neither {} nor {}", build_folder, commands_name, flags_name));
}

CompileFlags::Database CompileFlags::read(const support::Path& folder) {
  Database database;
  if (has(folder, flags_name)) {
    database.for_all = {folder};
    const std::string text = support::read_text(folder / flags_name);
    for (const llvm::StringRef line : llvm::split(text, '\n'))
      if (!line.trim().empty()) database.for_all->words.push_back(line.trim().str());
  }
  if (!has(folder, commands_name)) return database;
  const support::Path path = folder / commands_name;
  const auto refuse = [&](const std::string& why) {
    return ir::InputError(fmt::format("{} is no compilation database: {}", path.string(), why));
  };
  llvm::Expected<llvm::json::Value> json = llvm::json::parse(support::read_text(path));
  if (!json) throw refuse(llvm::toString(json.takeError()));
  if (json->getAsArray() == nullptr) throw refuse("it holds no array");
  for (const llvm::json::Value& entry : *json->getAsArray()) {
    std::string directory;
    std::string file;
    std::string command;
    Words words;
    llvm::json::Path::Root root;
    llvm::json::ObjectMapper fields(entry, root);
    if (!fields || !fields.map("directory", directory) || !fields.map("file", file) ||
        !fields.mapOptional("arguments", words) || !fields.mapOptional("command", command))
      throw refuse(llvm::toString(root.getError()));
    database.by_file.try_emplace(
        support::full_path(folder / directory / file),
        Command{folder / directory, words.empty() ? support::split_words(command) : words});
  }
  return database;
}

const CompileFlags::Command* CompileFlags::find(const support::Path& folder, const support::Path& file) {
  if (!databases_.contains(folder)) databases_[folder] = read(folder);
  const Database& database = databases_[folder];
  if (const auto found = database.by_file.find(file); found != database.by_file.end()) return &found->second;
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
  return command != nullptr ? support::rebase_options(opencl_options(command->words),
                                                      support::spelled_like(command->folder, file))
                            : Words();
}

}  // namespace cldrift::driver
