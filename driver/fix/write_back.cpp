#include "driver/fix/write_back.h"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Program.h>

#include "driver/project/toml.h"
#include "support/files.h"

namespace cldrift::driver {
namespace {

namespace fs = std::filesystem;

// `patch` refuses a path that is absolute or leads upwards, so one below this folder is given from here.
std::string shown(const std::string& path) {
  const fs::path near = fs::proximate(path);
  return near.string().starts_with("..") ? fs::weakly_canonical(path) : near;
}

std::string glob_for(const std::string& path, const std::string& config) {
  std::string glob = "./";
  const fs::path folder = fs::absolute(config).lexically_normal().parent_path();
  for (const char c : fs::absolute(path).lexically_normal().lexically_relative(folder).string())
    glob +=
        std::string_view("*?[{\\").find(c) != std::string_view::npos ? std::string{'\\', c} : std::string{c};
  return glob;
}

class TemporaryFile {
 public:
  explicit TemporaryFile(std::string_view text) {
    llvm::SmallString<128> made;
    if (const std::error_code error = llvm::sys::fs::createTemporaryFile("cldrift", "txt", made))
      throw ir::InputError("cannot make a temporary file: " + error.message());
    path = made.str();
    remover_.setFile(path);
    support::write_file(path, text);
  }
  std::string path;

 private:
  llvm::FileRemover remover_;
};

void take_back(const Change& change) {
  if (change.is_new)
    std::ignore = llvm::sys::fs::remove(change.path);
  else
    support::write_file(change.path, change.before);
}

[[noreturn]] void refuse_changed(const std::string& path) {
  throw ir::InputError(fmt::format("{} changed while it was being checked; nothing was written", path));
}

}  // namespace

std::vector<Change> source_changes(const repair::Files& compiled, const repair::Plan& plan) {
  std::vector<Change> changes;
  for (const auto& [identity, edited] : repair::Draft(compiled, plan).files) {
    const std::string saved = support::read_file(identity);
    const std::string& text = compiled.at(identity).text;
    if (frontend::as_compiled(saved) != text) refuse_changed(edited.path);
    const std::size_t mark = saved.size() - text.size();
    const repair::Draft draft({{identity, {edited.path, saved.substr(mark)}}}, plan);
    changes.push_back({shown(identity), saved, saved.substr(0, mark) + draft.files.at(identity).text});
  }
  return changes;
}

void add_option_change(const KernelTask& task, const report::Fix& fix, std::vector<Change>& changes) {
  const bool is_new = task.config.empty();
  const std::string config =
      is_new ? fs::path(task.source.path).replace_filename("cldrift.toml").string() : task.config;
  auto change = std::ranges::find(changes, shown(config), &Change::path);
  if (change == changes.end()) {
    const std::string before = is_new ? "" : support::read_file(config);
    change = changes.insert(change, {shown(config), before, is_new ? "version = 1\n" : before, is_new});
  }
  const char* newline = change->after.find("\r\n") != std::string::npos ? "\r\n" : "\n";
  Words lines{"", "# The host has to build this file in the same way.", "[[override]]",
              "files = " + to_toml(Words{glob_for(task.source.path, config)})};
  if (!change->after.ends_with('\n')) lines.insert(lines.begin(), "");
  if (!task.variant.empty()) lines.push_back("variants = " + to_toml(Words{task.variant}));
  if (!fix.add_options.empty()) lines.push_back("options = " + to_toml(fix.add_options));
  if (!fix.drop_options.empty()) lines.push_back("drop-options = " + to_toml(fix.drop_options));
  change->after += fmt::format("{}{}", fmt::join(lines, newline), newline);
}

std::string diff_of(const Change& change) {
  const TemporaryFile before(change.before);
  const TemporaryFile after(change.after);
  const TemporaryFile output("");
  const std::string name = change.path + (change.path.find(' ') != std::string::npos ? "\t" : "");
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName("diff");
  if (!program || llvm::sys::ExecuteAndWait(
                      *program,
                      {"diff", "-a", "-u", "-L", change.is_new ? llvm::StringRef("/dev/null") : name, "-L",
                       name, before.path, after.path},
                      std::nullopt, {std::nullopt, llvm::StringRef(output.path), std::nullopt}) != 1)
    throw ir::InputError(fmt::format("cannot run 'diff' to show the changes to {}", change.path));
  return support::read_file(output.path);
}

void write_changes(const std::vector<Change>& changes) {
  for (const Change& change : changes) {
    if (change.is_new ? fs::exists(change.path) : support::read_file(change.path) != change.before)
      refuse_changed(change.path);
    if (!change.is_new && !llvm::sys::fs::can_write(change.path))
      throw ir::InputError(fmt::format("{} is read-only; nothing was written", change.path));
  }
  for (auto change = changes.begin(); change != changes.end(); ++change) {
    try {
      support::write_file(change->path, change->after);
    } catch (const ir::InputError& error) {
      std::for_each(changes.begin(), change, take_back);
      throw ir::InputError(fmt::format("{}; every file is as it was", error.what()));
    }
  }
}

}  // namespace cldrift::driver
