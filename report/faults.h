// Which findings of a whole report are one fault, so that a person reads of it once.
#pragma once

#include <map>

#include "report/report.h"

namespace cldrift::report {

// The same for all spellings of one path.
std::string line_of(const Place& place);

// Findings are one fault if they share a place, as in a helper that several kernels call; or if they are
// warnings on copies of one line or expression, in kernels that one macro makes, or from one build option; or
// races of one kernel. A finding that fails the gate is told of only by another that does.
class Faults {
 public:
  struct Fault {
    const Finding* worst = nullptr;
    std::vector<std::string> kernels;
    std::vector<const Finding*> others;
  };

  // The report has to outlive this.
  Faults(const Report& report, Selection selection);
  // Of a finding that the selection shows.
  const Fault& of(const Finding& finding) const { return faults_[index_.at(&finding)]; }

 private:
  std::vector<Fault> faults_;
  std::map<const Finding*, std::size_t> index_;
};

}  // namespace cldrift::report
