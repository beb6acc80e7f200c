// Decides which findings are silenced, and which findings and verdicts fail the run.
#pragma once

#include "driver/gate/baseline.h"
#include "driver/gate/silencer.h"

namespace cldrift::driver {

class Gate {
 public:
  // Reads every baseline that the project names. Throws ir::InputError.
  explicit Gate(const Project& project);

  // Takes one for each unit. Gives notices about the baselines.
  std::vector<report::Note> judge(std::vector<Checked>& all);

 private:
  struct Judged {
    Policy policy;
    Baseline::Entry now;
    const Baseline::Entry* before = nullptr;
  };
  using Kernels = std::map<const report::Kernel*, Judged>;

  bool match(const std::string& path, const std::vector<Checked>& all,
             std::span<Judged* const> kernels) const;
  bool is_gone(const Baseline::Entry& entry, const std::vector<Checked>& all) const;
  bool is_checked_or_gone(const Baseline::Entry& entry, const std::vector<Checked>& all) const;
  void judge_findings(const Unit& unit, const Judged& judged, report::Kernel& kernel);
  void refuse_hidden_kernels(const Unit& unit, Checked& checked);

  const Project& project_;
  Silencer silencer_;
  std::map<std::string, Baseline> baselines_;
  // The index of each unit by its file and variant. Those of other shards have none.
  std::map<support::Path, std::map<std::string, std::optional<std::size_t>>> units_;
};

}  // namespace cldrift::driver
