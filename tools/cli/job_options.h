// The options that say what to check and how, which several commands share.
#pragma once

#include <deque>

#include "driver/run.h"
#include "tools/cli/command.h"

namespace cldrift::cli {

// On all cores, with the cache, and with progress and warnings on standard error.
driver::Job default_job();

class JobOptions {
 public:
  // Paths, kernels, build options, and what is asked of the kernels.
  void declare_question(Command& command);
  // Effort, engines, workers and the cache.
  void declare_effort(Command& command);
  // The gate, and the checks to turn off.
  void declare_policy(Command& command);

  // Once the command line is parsed. Throws ir::InputError.
  driver::Job job() const;

 private:
  struct Given {
    const driver::Setting* setting;
    bool flag = false;
    Words words;
  };
  void declare(Command& command, driver::Setting::Scope scope);

  driver::Job job_ = default_job();
  std::deque<Given> given_;
  bool no_cache_ = false;
  bool is_verbose_ = false;
};

// Throws ir::InputError if the output is one of the job's paths.
void refuse_to_overwrite(const driver::Job& job, const std::string& output);

}  // namespace cldrift::cli
