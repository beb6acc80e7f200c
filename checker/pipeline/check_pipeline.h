// Checks the last kernel of a chain, in which one kernel's drift is the next one's input.
#pragma once

#include "checker/check.h"

namespace cldrift::checker {

struct Link {
  ir::ObjectId input{};
  std::size_t stage = 0;  // an earlier one
  ir::ObjectId output{};
};

// An input whose feeder is not followed: it closes a loop, or lies too far up.
struct Cut {
  ir::ObjectId input{};
  std::string feeder;  // its key
  std::string name;
  std::string output;
};

struct PipelineStage {
  fp_models::Model model;
  ir::Request request;
  std::vector<Link> links;
  report::Stage label;  // its path, options and name
  std::string key;      // the same for all stages that are one kernel
  std::vector<Cut> cuts;
};

// Proofs cover all that the feeders can leave, in any number of rounds. Witnesses run the stages. Throws
// ir::InputError.
report::Kernel check_pipeline(const std::vector<PipelineStage>& stages, const Settings& settings);

}  // namespace cldrift::checker
