// Sums up the gaps of a run of any length in a fixed amount of memory: by step, and by stretches of launches.
#pragma once

#include "devices/compare/trace.h"
#include "report/drift.h"

namespace cldrift::devices {

class Curves {
 public:
  // A step starts with each launch of the kernel of that name. Without one, it is the first of those kernels
  // that share the commonest number of launches. Throws ir::InputError if it was never launched.
  Curves(const Trace& trace, std::string step_kernel);

  const std::string& step_kernel() const { return step_kernel_; }
  // In order.
  void add(const report::LaunchGaps& launch);
  void fill_in(report::Drift& drift) const;

 private:
  std::string step_kernel_;
  std::uint64_t stretch_;
  std::vector<std::uint64_t> checkpoints_;
  std::uint64_t reached_ = 0;
  std::map<std::string, report::Curve> curves_;
  std::vector<std::string> differing_;  // in order
};

}  // namespace cldrift::devices
