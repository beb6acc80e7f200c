// `cldrift check`.
#include "tools/cli/job_options.h"
#include "tools/cli/report_options.h"

namespace cldrift::cli {
namespace {

struct Check {
  JobOptions what;
  ReportOptions how;

  int run() const {
    const driver::Job job = what.job();
    refuse_to_overwrite(job, how.output);
    return how.deliver(driver::check(job));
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
  check->how.declare(command);
  return command;
}

}  // namespace cldrift::cli
