// Looks for inputs of a chain on which the earlier stages' drift makes the last one part.
#pragma once

#include <deque>

#include "checker/pipeline/check_pipeline.h"
#include "checker/search/state.h"

namespace cldrift::checker {

// There is a search for each stage. Findings go to the last.
void search_pipeline(const std::vector<PipelineStage>& stages, std::deque<SearchState>& searches);

}  // namespace cldrift::checker
