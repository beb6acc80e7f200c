// What a run says on standard error as it goes: its progress, its warnings and, on request, each engine's
// work.
#pragma once

#include <chrono>
#include <memory>

#include "driver/job.h"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming): it is spdlog's
}  // namespace spdlog

namespace cldrift::cli {

class Log {
 public:
  explicit Log(bool is_verbose);
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  ~Log() { clear_line(); }

  // On a terminal, as one line that is gone when this is. Elsewhere, as a line now and then.
  void show(const driver::Progress& progress);
  void warn(const std::string& message);
  void note(const std::string& kernel, const checker::EngineRun& run);

 private:
  using Clock = std::chrono::steady_clock;
  void clear_line();

  std::shared_ptr<spdlog::logger> logger_;
  unsigned width_ = 0;  // zero without a terminal, and where lines of the log would break into the line
  bool is_shown_ = false;
  Clock::time_point next_;
};

// What `--statistics` prints.
std::string statistics(const driver::Progress& progress);

}  // namespace cldrift::cli
