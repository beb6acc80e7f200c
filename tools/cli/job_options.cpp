#include "tools/cli/job_options.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

namespace cldrift::cli {

using driver::Setting;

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
  command.options.push_back({"paths", &job_.paths, "PATH", "OpenCL C files", true});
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
  command.options.push_back({"-j", &jobs_, "N", "Accepted; kernels are checked one at a time"});
  command.options.push_back({"--no-cache", &no_cache_, "", "Accepted; nothing is cached"});
}

void JobOptions::declare_policy(Command& command) { declare(command, Setting::Scope::policy); }

driver::Job JobOptions::job() const {
  driver::Job job = job_;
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
      throw ir::InputError(fmt::format("-o would overwrite {}, which is being checked", path));
}

}  // namespace cldrift::cli
