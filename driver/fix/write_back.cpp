#include "driver/fix/write_back.h"

#include <algorithm>
#include <filesystem>
#include <span>

#include <fmt/format.h>
#include <llvm/Support/FileSystem.h>
#include <unistd.h>

#include "driver/project/host_places.h"
#include "repair/math_block.h"
#include "support/files.h"
#include "support/process.h"

namespace cldrift::driver {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_changed(const std::string& path) {
  throw ir::InputError(fmt::format("{} changed while it was being checked", path));
}

// A file is replaced by a new one, which is the only way never to leave it half written.
void check_replaceable(const std::string& path) {
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(path, status) || !llvm::sys::fs::can_write(path))
    throw ir::InputError(fmt::format("{} is read-only", path));
  const char* remedy = "take the patch that `cldrift fix` prints without --apply, or edit it in place";
  if (status.getLinkCount() > 1)
    throw ir::InputError(
        fmt::format("{} has other hard links, which a new file would lose; {}", path, remedy));
  if (geteuid() != 0 && (status.getUser() != geteuid() ||
                         (status.getGroup() != getegid() && group_member(status.getGroup()) == 0)))
    throw ir::InputError(
        fmt::format("{} has an owner or a group that a new file could not keep; {}", path, remedy));
}

// As C spells it where it has a control character, which `patch` and git both read.
std::string name_in_patch(const std::string& path) {
  const auto is_control = [](unsigned char byte) { return byte < 0x20 || byte == 0x7f; };
  if (std::ranges::none_of(path, is_control)) return path + (path.find(' ') != std::string::npos ? "\t" : "");
  std::string quoted;
  for (const char byte : path)
    quoted +=
        is_control(byte) || byte == '"' || byte == '\\' ? fmt::format("\\{:03o}", byte) : std::string{byte};
  return '"' + quoted + '"';
}

// Gives the paths that could not be put back.
Words take_back(std::span<const Change> written) {
  Words stuck;
  for (const Change& change : written) {
    try {
      if (change.is_new)
        fs::remove(change.path);
      else
        support::write_file(change.path, change.before);
    } catch (const std::runtime_error&) {
      stuck.push_back(change.path);
    }
  }
  return stuck;
}

[[noreturn]] void refuse_unsafe(const std::string& path) {
  throw ir::InputError(
      fmt::format("the edits together cannot be written into the strings of {}; fix the kernels one at a "
                  "time, with --kernel",
                  path));
}

// The programs of one host share no text that can be edited.
Change change_of(const frontend::embedded::Host& host, std::vector<frontend::embedded::Edit> edits) {
  const ir::SourceFile& file = host.file;
  const std::string saved = support::read_file(file.path);
  if (!saved.ends_with(file.text) || support::read_text(file.path) != file.text) refuse_changed(file.path);
  std::ranges::stable_sort(edits, {}, &frontend::embedded::Edit::begin);
  return {path_in_patch(frontend::identity_of(file.path)), saved,
          saved.substr(0, saved.size() - file.text.size()) + applied(file.text, edits)};
}

std::vector<Change> host_changes(const Project& project, const std::vector<report::Edit>& edits) {
  std::map<std::string, std::pair<const frontend::embedded::Host*, std::vector<frontend::embedded::Edit>>>
      hosts;
  std::set<std::string> seen;
  for (const Unit& unit : project.all_units) {
    if (!unit.program || !seen.insert(unit.path).second) continue;
    const std::optional<std::vector<frontend::embedded::Edit>> own = host_edits(*unit.program, edits);
    if (!own) refuse_unsafe(unit.file());
    if (own->empty()) continue;
    auto& [host, all] = hosts[frontend::identity_of(unit.file())];
    if (host != nullptr && host != unit.program->host.get()) refuse_unsafe(unit.file());  // by a link
    host = unit.program->host.get();
    all.insert(all.end(), own->begin(), own->end());
  }
  std::vector<Change> changes;
  changes.reserve(hosts.size());
  for (const auto& [identity, edited] : hosts) changes.push_back(change_of(*edited.first, edited.second));
  return changes;
}

std::string diff_of(const Change& change) {
  if (change.before == change.after) return "";
  const support::TemporaryFile before(change.before);
  const std::string name = name_in_patch(change.path);
  const std::optional<support::Finished> diff = support::run(
      {{"diff", "-a", "-u", "-L", change.is_new ? "/dev/null" : name, "-L", name, before.path, "-"},
       change.after});
  if (!diff || diff->status != 1)
    throw ir::InputError(fmt::format("cannot run 'diff' to show the changes to {}", change.path));
  return diff->out;
}

// The edited text, with its blocks of portable functions as they were before, or empty if they are new.
std::string with_former_library(const Change& change) {
  const std::vector<std::string_view> former = repair::copied_lines_in(change.before);
  const std::vector<std::string_view> blocks = repair::copied_lines_in(change.after);
  if (!former.empty() && former.size() != blocks.size()) return change.after;
  std::string text = change.after;
  for (std::size_t at = blocks.size(); at-- > 0;)
    text.replace(blocks[at].data() - change.after.data(), blocks[at].size(),
                 former.empty() ? "" : former[at]);
  return text;
}

}  // namespace

// `patch` refuses a path that is absolute or leads upwards, so one below this folder is given from here.
std::string path_in_patch(const std::string& path) {
  const fs::path near = fs::proximate(path);
  return near.string().starts_with("..") ? fs::weakly_canonical(path) : near;
}

std::vector<Change> source_changes(const Project& project, const repair::Files& compiled,
                                   const repair::Plan& plan) {
  const repair::Draft whole(compiled, plan);
  std::vector<Change> changes = host_changes(project, whole.edits);
  for (const auto& [identity, edited] : whole.files) {
    const auto is_program = [&path = edited.path](const Unit& unit) {
      return unit.program && unit.path == path;
    };
    if (std::ranges::any_of(project.all_units, is_program)) continue;
    // Another file may include the host for its raw strings.
    if (std::ranges::count(changes, path_in_patch(identity), &Change::path) != 0) refuse_unsafe(edited.path);
    const std::string saved = support::read_file(identity);
    const std::string& text = compiled.at(identity).text;
    if (frontend::as_compiled(saved) != text) refuse_changed(edited.path);
    const std::size_t mark = saved.size() - text.size();
    const repair::Draft draft({{identity, {edited.path, saved.substr(mark)}}}, plan);
    changes.push_back(
        {path_in_patch(identity), saved, saved.substr(0, mark) + draft.files.at(identity).text});
  }
  return changes;
}

Patch patch_of(const std::vector<Change>& changes) {
  Patch patch;
  for (const Change& change : changes) {
    const std::string between = with_former_library(change);
    patch.own += diff_of({change.path, change.before, between, change.is_new});
    patch.library += diff_of({change.path, between, change.after});
  }
  return patch;
}

void check_writable(const std::vector<Change>& changes) {
  for (const Change& change : changes) {
    if (change.is_new ? fs::exists(change.path) : support::read_file(change.path) != change.before)
      refuse_changed(change.path);
    if (!change.is_new) check_replaceable(change.path);
  }
}

void write_changes(const std::vector<Change>& changes) {
  check_writable(changes);
  for (auto change = changes.begin(); change != changes.end(); ++change) {
    try {
      support::write_file(change->path, change->after);
    } catch (const ir::InputError& error) {
      const Words stuck = take_back({changes.begin(), change});
      if (stuck.empty()) throw;
      throw PartlyWritten(fmt::format("{}; these files were edited and could not be put back: {}",
                                      error.what(), fmt::join(stuck, ", ")));
    }
  }
}

}  // namespace cldrift::driver
