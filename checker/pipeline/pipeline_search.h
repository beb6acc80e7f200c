// Looks for inputs of a chain on which the earlier stages' drift makes the last one part.
#pragma once

#include <deque>

#include "checker/inquiry.h"
#include "checker/pipeline/check_pipeline.h"

namespace cldrift::checker {

// There is an inquiry for each stage. Findings go to the last.
void search_pipeline(const std::vector<PipelineStage>& stages, std::deque<Inquiry>& inquiries);

}  // namespace cldrift::checker
