// `cldrift check`.
#include <iostream>

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include "driver/project/discover.h"
#include "tools/cli/job_options.h"
#include "tools/cli/log.h"
#include "tools/cli/report_options.h"

namespace cldrift::cli {
namespace {

report::Shard parse_shard(const std::string& text) {
  report::Shard shard;
  const auto [index, count] = llvm::StringRef(text).split('/');
  if (index.getAsInteger(10, shard.index) || count.getAsInteger(10, shard.count) || shard.index < 1 ||
      shard.index > shard.count)
    throw ir::InputError(fmt::format("'{}' is not a shard; write I/N, with I from 1 to N", text));
  return shard;
}

struct Check {
  JobOptions what;
  ReportOptions how;
  std::string shard;
  bool dumps_config = false;
  bool has_statistics = false;

  report::Report checked(driver::Job job) const {
    driver::Progress last;
    job.progress = [&last, show = job.progress](const driver::Progress& progress) { show(last = progress); };
    report::Report report = driver::check(job);
    if (has_statistics) std::cerr << statistics(last);
    return report;
  }

  int run() const {
    driver::Job job = what.job();
    job.has_gate = how.new_baseline.empty();
    if (!shard.empty()) job.shard = parse_shard(shard);
    if (job.shard && !job.has_gate)
      throw ir::InputError("a shard cannot write a baseline; give --write-baseline to `cldrift merge`");
    refuse_to_overwrite(job, how.output);
    if (dumps_config) {
      write(driver::dump_config(driver::Project(job)), how.output);
      return exit_ran;
    }
    const auto covers =
        job.kernels.empty() ? ReportOptions::Covers::whole_files : ReportOptions::Covers::some_kernels;
    const report::Report report = checked(std::move(job));
    for (const report::File& file : how.output.empty() ? std::span<const report::File>() : report.files)
      refuse_to_overwrite({.paths = {file.path}}, how.output);
    return how.deliver(report, covers);
  }
};

}  // namespace

Command check_command() {
  const auto check = std::make_shared<Check>();
  Command command{"check", "Prove kernels portable, or show an input that breaks them", {}, [check] {
                    return check->run();
                  }};
  check->what.declare_question(command);
  check->what.declare_effort(command);
  check->what.declare_policy(command);
  check->how.declare(command);
  command.options.insert(
      command.options.end(),
      {{"--shard", &check->shard, "I/N", "Check one of N parts of the files, for `cldrift merge` to join"},
       {"--dump-config", &check->dumps_config, "",
        "Print the settings in force for each file, and check nothing"},
       {"--statistics", &check->has_statistics, "",
        "Say on standard error how many kernels came from the cache, and what each engine did"}});
  return command;
}

}  // namespace cldrift::cli
