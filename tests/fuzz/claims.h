// All that is proved of one kernel: by its reports, and by the bounds at each operation.
#pragma once

#include "bounds/bounds.h"
#include "checker/dependence.h"
#include "driver/kernel_task.h"
#include "executor/memory.h"
#include "symmetry/races.h"

namespace cldrift::fuzz {

using ir::ValueId;

// A claim that is wrong. Shrinking keeps the kind.
struct Fault {
  std::string kind;
  std::string message;
};
Fault fault_at(const fp_models::Model& model, ValueId op, std::string kind, const std::string& message);

// What `check` has reported of a kernel, under one or more settings.
struct Claims {
  Claims(const ir::Kernel& kernel, const driver::KernelTask& task);
  Claims(const Claims&) = delete;  // the question points into the model
  Claims& operator=(const Claims&) = delete;
  ~Claims() = default;

  bool has(report::Control verdict) const;
  bool has(report::Results verdict) const;
  // The least that any report gives for this result.
  double proved_gap(ir::ObjectId result) const;
  // Whether some result has a verdict or a bound that two runs could refute.
  bool limits_results() const;

  fp_models::Model model;
  ir::Question question;
  std::vector<report::Kernel> reports;
};

// What the reports rest on. It holds until a decision differs.
struct Lemmas {
  Lemmas(const Claims& claims, const checker::Settings& settings);

  // Whether the decision is proved to agree, given that all earlier ones did.
  bool proves_decision(ValueId op) const { return bounds[op].agreement != bounds::Agreement::open; }
  // Whether the proofs say that this cannot be the first race of the launch.
  bool rules_out_race(const Claims& claims, const executor::Race& race, const ir::Launch& launch) const;

  checker::Dependence dependence;
  bounds::Bounds bounds;
  checker::ValueSet in_doubt;  // all that a decision without a proof can change
  std::optional<std::vector<symmetry::PossibleRace>> races;
};

}  // namespace cldrift::fuzz
