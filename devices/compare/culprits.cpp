#include "devices/compare/culprits.h"

#include <algorithm>

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "devices/capture.h"
#include "devices/seen_facts.h"
#include "driver/inputs/launch_files.h"
#include "ir/same_code.h"
#include "support/files.h"
#include "support/paths.h"

namespace cldrift::devices {
namespace {

namespace fs = std::filesystem;

constexpr int max_depth = 3;
constexpr std::size_t max_entries = 20'000;
constexpr std::uint64_t max_explained_items = 1 << 21;

std::string quoted(const std::string& word) {
  const auto is_plain = [](char letter) {
    return llvm::isAlnum(letter) || llvm::StringRef("_-+=.,/:@").contains(letter);
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string text = "'";
  for (const char letter : word) text += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return text + "'";
}

std::string shell_line(const Words& words) { return llvm::join(llvm::map_range(words, quoted), " "); }

// The program's arguments, and the sources below the working folder.
std::set<std::string> candidate_files(const Words& command) {
  std::set<std::string> paths(command.begin(), command.end());
  std::error_code error;
  std::size_t entries = 0;
  for (fs::recursive_directory_iterator at(".", fs::directory_options::skip_permission_denied, error), end;
       !error && at != end && ++entries < max_entries; at.increment(error)) {
    if (at.depth() >= max_depth || at->path().filename().string().starts_with('.'))
      at.disable_recursion_pending();
    if (const fs::path kind = at->path().extension(); kind == ".cl" || kind == ".ocl" || kind == ".opencl")
      paths.insert(at->path().lexically_normal());
  }
  std::erase_if(
      paths, [&](const std::string& path) { return fs::file_size(path, error) > frontend::max_file_size; });
  return paths;
}

// The recorded ones, with the folders of headers that are here too.
Words options_here(const RecordedSource& source, const Records::Program& program) {
  Words options = source.options;
  const Words words = support::split_words(program.options);
  for (auto at = words.begin(); at != words.end(); ++at) {
    if (!at->starts_with("-I")) continue;
    const std::string folder = at->size() > 2 || at + 1 == words.end() ? at->substr(2) : *++at;
    if (std::error_code ignored; fs::is_directory(folder, ignored) && !program.headers.empty())
      options.push_back("-I" + folder);
  }
  return options;
}

}  // namespace

const RecordedSource* Culprits::own_file_of(const KnownKernel& known) {
  const auto [files, is_new] = files_.try_emplace(known.key.program);
  const Records::Program& program = catalog_.programs.at(known.key.program);
  for (const std::string& path : is_new ? candidate_files(command_) : std::set<std::string>()) {
    try {
      RecordedSource file{
          {path, frontend::read_source(path)}, options_here(*known.source, program), known.source->names};
      const llvm::StringRef text = llvm::StringRef(file.file.text).trim();
      const auto has_it = [&](const auto& entry) { return llvm::StringRef(entry.second).contains(text); };
      if (!text.empty() &&
          (llvm::StringRef(program.text).contains(text) || std::ranges::any_of(program.headers, has_it)) &&
          file.compile().empty())
        files->second.push_back(std::move(file));
    } catch (const ir::InputError&) {  // NOLINT(bugprone-empty-catch): it is no source, then
    }
  }
  const auto found = std::ranges::find_if(files->second, [&](const RecordedSource& file) {
    const auto kernel = file.kernels.find(known.key.name);
    return kernel != file.kernels.end() && ir::covers(kernel->second, *known.code) &&
           ir::covers(*known.code, kernel->second);
  });
  return found != files->second.end() ? &*found : nullptr;
}

report::BlamedLines Culprits::lines_of(const Start& start) {
  const KnownKernel& known = catalog_.kernels.at(start.kernel);
  if (known.code == nullptr) throw ir::InputError("cldrift has no code for it");
  if (const auto others = known.source->other_builds.find(known.key.name);
      others != known.source->other_builds.end())
    throw ir::InputError("it may be other code " + others->second.example);
  const RecordedSource* own = own_file_of(known);
  const ir::Kernel& kernel = own != nullptr ? own->kernels.at(known.key.name) : *known.code;
  std::optional<report::BlamedLines> best;
  for (const auto& [run, kept] : start.kept) {
    long double items = 1;
    for (const std::uint64_t size : numbers_in(kept.sizes.global)) items *= size;
    if (items > max_explained_items)
      throw ir::InputError(fmt::format("its launch has over {} work-items", max_explained_items));
    const support::TemporaryFolder folder;
    const std::string path = folder.path / kept_launch_name;
    support::write_file(path, launch_file_of(kept, kernel, ir::Flow(kernel)));
    const report::Observation seen = driver::explain_given(kernel, {.inputs = {path}, .observed = {path}});
    if (seen.verdict == report::Observation::Verdict::as_written) continue;
    if (!best || seen.verdict == report::Observation::Verdict::explained)
      best = {known.key.name, start.launch, run, seen};
    if (!seen.causes.empty()) break;
  }
  if (!best)
    throw ir::InputError(
        "its launch is too large, is not in the sample, or has arguments that are NULL or share memory");
  return *best;
}

Words Culprits::commands_for(const std::vector<Records::KernelKey>& kernels) {
  std::map<Words, std::pair<Words, std::set<std::string>>> by_options;
  Words homeless;
  for (const Records::KernelKey& key : kernels) {
    const KnownKernel& known = catalog_.kernels.at(key);
    if (known.code == nullptr) continue;
    const RecordedSource* own = own_file_of(known);
    (own != nullptr ? by_options[own->options].first : homeless).push_back(key.name);
    if (own != nullptr)
      by_options[own->options].second.insert(own->file.path.starts_with('-') ? "./" + own->file.path
                                                                             : own->file.path);
  }
  const auto fix = [](const Words& names) {
    return Words{"cldrift", "fix", "--until", "identical", "--kernel", llvm::join(names, ",")};
  };
  Words commands;
  for (const auto& [options, found] : by_options) {
    Words words = fix(found.first);
    words.insert(words.end(), found.second.begin(), found.second.end());
    if (!options.empty()) words.emplace_back("--");
    words.insert(words.end(), options.begin(), options.end());
    commands.push_back(shell_line(words));
  }
  if (!homeless.empty())
    commands.push_back(fmt::format("cldrift capture -- {} && {} --no-chains cldrift-capture",
                                   command_.empty() ? "PROGRAM" : shell_line(command_),
                                   shell_line(fix(homeless))));
  return commands;
}

}  // namespace cldrift::devices
