// One line of progress on standard error, if that is a terminal. It is gone when its owner is.
#pragma once

#include <chrono>

#include "driver/job.h"

namespace cldrift::cli {

class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  void show(const driver::Progress& progress);
  void clear();

 private:
  unsigned width_ = 0;  // zero without a terminal
  bool is_shown_ = false;
  std::chrono::steady_clock::time_point last_;
};

}  // namespace cldrift::cli
