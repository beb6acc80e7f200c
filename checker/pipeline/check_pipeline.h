// Checks the last kernel of a chain, in which one kernel's drift is the next one's input.
#pragma once

#include "checker/check.h"

namespace cldrift::checker {

struct Link {
  ir::ObjectId input{};
  std::size_t stage = 0;  // an earlier one
  ir::ObjectId output{};
};

struct PipelineStage {
  fp_models::Model model;
  ir::Request request;
  std::vector<Link> links;
  report::Stage label;  // its path, options and name
};

// Proofs take the range and the gap that are proved of each feeder's result; a range that is stated for the
// argument wins. Witnesses run the whole chain. Throws ir::InputError.
report::Kernel check_pipeline(std::vector<PipelineStage> stages, const Settings& settings);

}  // namespace cldrift::checker
