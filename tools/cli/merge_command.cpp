// `cldrift merge`.
#include "driver/gate/merge.h"
#include "tools/cli/job_options.h"
#include "tools/cli/report_options.h"

namespace cldrift::cli {

Command merge_command() {
  const auto paths = std::make_shared<Words>();
  const auto how = std::make_shared<ReportOptions>();
  Command command{"merge",
                  "Join the reports of shards",
                  {{"reports", paths.get(), "REPORT.json", "One for each shard, in any order", true}},
                  [paths, how] {
                    refuse_to_overwrite({.paths = *paths}, how->output);
                    return how->deliver(driver::merge(*paths));
                  }};
  how->declare(command);
  return command;
}

}  // namespace cldrift::cli
