// Decides, for one kernel, whether two platforms can disagree.
#pragma once

#include "fp_models/model.h"
#include "ir/question.h"
#include "report/report.h"

namespace cldrift::checker {

enum class Effort : std::uint8_t { quick, normal, deep };

struct Settings {
  Effort effort = Effort::normal;
  bool solvers_only = false;
  bool symmetry = true;   // otherwise proofs expand every work-item
  bool is_trial = false;  // of an edit or an option: nobody will read the witnesses or the assumptions
  std::vector<report::Engine> solvers{report::Engine::z3,
                                      report::Engine::cvc5};  // they take turns in this order
};

// The same kernel, with the same arguments, built with another value of a macro.
struct Variant {
  std::string value;
  fp_models::Model model;
  std::optional<ir::Extent> local_size;
};
struct Variation {
  std::string macro;
  std::string own_value;
  std::vector<Variant> others;
};

report::Kernel check(const fp_models::Model& model, const ir::Question& question, const Settings& settings,
                     const Variation& variation = {});

// The classes of work-items, the invariants of shared arrays, the sums, and whether races are ruled out.
std::string symmetry_text(const fp_models::Model& model, const ir::Question& question,
                          const Settings& settings);

// The queries that would prove each exposed site, as one SMT-LIB script.
std::string proof_queries(const fp_models::Model& model, const ir::Question& question);

}  // namespace cldrift::checker
