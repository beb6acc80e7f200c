// Decides which findings are silenced, and which findings and verdicts fail the run.
#pragma once

#include "driver/exec/scheduler.h"
#include "driver/gate/baseline.h"
#include "driver/gate/nolint.h"

namespace cldrift::driver {

class Gate {
 public:
  // Reads every baseline that the project names. Throws ir::InputError.
  explicit Gate(const Project& project);

  void judge(const Unit& unit, Checked& checked);

 private:
  struct Source {
    std::string text;
    std::vector<std::string_view> lines;
    std::vector<Nolint> nolints;
  };
  const Source& source_at(const Unit& unit, const std::string& path);
  void apply_nolints(const Unit& unit, report::Finding& finding);
  void list_nolints(const Unit& unit, Checked& checked);
  void count_characters(const Unit& unit, report::Edit& edit);

  const Project& project_;
  std::map<std::string, Baseline> baselines_;
  std::map<std::string, Source> sources_;
  std::set<const Nolint*> used_;  // by the unit at hand
};

}  // namespace cldrift::driver
