#include "tools/cli/job_options.h"

#include <algorithm>
#include <filesystem>
#include <iostream>

#include <fmt/core.h>
#include <llvm/Support/Threading.h>

#include "driver/exec/cache.h"
#include "tools/cli/log.h"

namespace cldrift::cli {

using driver::Setting;

namespace {

void log_to(driver::Job& job, const std::shared_ptr<Log>& log) {
  job.progress = [log](const driver::Progress& progress) { log->show(progress); };
  job.warn = [log](const std::string& message) { log->warn(message); };
  job.log = [log](const std::string& kernel, const checker::EngineRun& run) { log->note(kernel, run); };
}

}  // namespace

driver::Job default_job() {
  driver::Job job{.workers = llvm::hardware_concurrency().compute_thread_count(),
                  .cache_folder = driver::default_cache_folder()};
  log_to(job, std::make_shared<Log>(/*is_verbose=*/false));
  return job;
}

void JobOptions::declare(Command& command, Setting::Scope scope) {
  for (const Setting& setting : driver::settings()) {
    if (setting.scope != scope || setting.option.empty()) continue;
    Given& given = given_.emplace_back(Given{&setting});
    Option option{setting.option, &given.words, setting.type, setting.help};
    if (setting.takes == Setting::Takes::nothing) option.target = &given.flag;
    option.splits_at_commas = setting.takes == Setting::Takes::comma_words;
    command.options.push_back(std::move(option));
  }
}

void JobOptions::declare_question(Command& command) {
  command.options.push_back({"paths", &job_.paths, "PATH",
                             "OpenCL C files, folders to search for them, or - for standard input", true});
  command.options.push_back({"--assume-filename", &job_.stdin_path, "FILE",
                             "The path of standard input, for its settings, its headers and the report"});
  command.options.push_back({"-p", &job_.build_folder, "FOLDER",
                             "Where compile_commands.json or compile_flags.txt is; by default they are "
                             "looked for above each file"});
  command.options.push_back({"--kernel", &job_.kernels, "NAME", "Only these kernels", false, true});
  declare(command, Setting::Scope::build);
  declare(command, Setting::Scope::question);
  command.rest = &job_.build_options;
  command.rest_is_build_options = true;
  command.footer =
      "Build options are spelled as for clBuildProgram, and follow '--'. -D, -U, -I, -include and -cl-* also "
      "work before it.";
}

void JobOptions::declare_effort(Command& command) {
  declare(command, Setting::Scope::effort);
  command.options.insert(
      command.options.end(),
      {{"-j", &job_.workers, "N", "Workers at a time; one for each core by default"},
       {"--timeout", &job_.seconds, "SECONDS", "Give up on a kernel after this long"},
       {"--memory-limit", &job_.megabytes, "MIB", "Give up on a kernel that needs more; 4096 by default"},
       {"--cache-dir", &job_.cache_folder, "FOLDER",
        "Keep results here; $CLDRIFT_CACHE_DIR or ~/.cache/cldrift by default"},
       {"--no-cache", &no_cache_, "", "Neither read nor write the cache"},
       {.name = "--verbose",
        .target = &is_verbose_,
        .help = "Log each kernel and engine on standard error, with what it settled and its time",
        .letter = "-v"}});
}

void JobOptions::declare_policy(Command& command) { declare(command, Setting::Scope::policy); }

driver::Job JobOptions::job() const {
  driver::Job job = job_;
  if (no_cache_) job.cache_folder.clear();
  if (is_verbose_) log_to(job, std::make_shared<Log>(is_verbose_));
  Words allowed;
  for (const auto& [setting, flag, words] : given_) {
    if (flag) job.statements.push_back({setting, {"true"}});
    if (words.empty()) continue;
    job.statements.push_back({setting, setting->takes == Setting::Takes::word ? Words{words.back()} : words});
    if (setting->key == "allow") allowed = words;
    if (const auto both = std::ranges::find_first_of(words, allowed);
        setting->key == "forbid" && both != words.end())
      throw ir::InputError(fmt::format("'{}' is both allowed and forbidden", *both));
  }
  return job;
}

void refuse_to_overwrite(const driver::Job& job, const std::string& output) {
  for (const std::string& path : job.paths)
    if (std::error_code ignored; std::filesystem::equivalent(path, output, ignored))
      throw ir::InputError(fmt::format("-o would overwrite {}, which is being read", path));
}

}  // namespace cldrift::cli
