// All that the engines prove of one kernel, before any witness can overrule it.
#pragma once

#include "checker/inquiry.h"

namespace cldrift::fuzz {

using ir::ValueId;

// A claim that is wrong. Shrinking keeps the kind.
struct Fault {
  std::string kind;
  std::string message;
};
Fault fault_at(const fp_models::Model& model, ValueId op, std::string kind, const std::string& message);

struct Claims {
  // Throws Fault if the solvers contradict each other. They are asked only if the settings name any.
  Claims(const fp_models::Model& model, const ir::Question& question, const checker::Settings& settings);

  // Whether the decision is proved to agree, given that all earlier ones did.
  bool proves_decision(ValueId op) const;
  // Whether it is proved to agree whatever came before.
  bool settles_decision(ValueId op) const { return proves_decision(op) && !in_doubt[op]; }

  checker::Inquiry inquiry;
  bounds::Bounds before_flips;  // these hold until a decision differs
  checker::ValueSet in_doubt;
  report::Kernel report;
  unsigned answered_by_both = 0;
};

// Two runs of a launch were first seen to differ at a site, in this work-item.
struct Difference {
  ir::Launch launch;
  executor::Item item = 0;
};
// The query that would prove the site has to be satisfiable with those very inputs, which makes it easy.
// Gives the number of solvers that say it is. Throws Fault.
unsigned refute_encoding(const Claims& claims, ValueId site, const Difference& difference);

// The search knows of no proof, so it steers toward every site. Throws Fault if it succeeds at a proved one.
void refute_by_search(const Claims& claims);

}  // namespace cldrift::fuzz
