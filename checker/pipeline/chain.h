// One pass of the engines over the stages of a chain, each with what is proved of its feeders.
#pragma once

#include <deque>

#include "checker/pipeline/carried.h"
#include "checker/pipeline/check_pipeline.h"
#include "checker/search/state.h"

namespace cldrift::checker {

struct Supposed {
  std::map<std::pair<std::size_t, ir::ObjectId>, Carried>
      cuts;  // what comes through each, by stage and input
  bool ranges =
      true;  // as a condition, that the elements which a feeder leaves alone are like those it writes
};

class Chain {
 public:
  enum class Work : std::uint8_t { proofs, all };

  // Throws ir::InputError and Contradiction.
  Chain(std::vector<PipelineStage> stages, const Supposed& supposed, const Settings& settings, Work work);
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;
  ~Chain() = default;

  // All that the stages which are the cut's feeder leave there. Anything, if none is.
  Carried arriving_at(const PipelineStage& stage, const Cut& cut) const;
  bool supposes_a_range() const { return supposes_a_range_; }
  // Of the last stage.
  report::Kernel report() const;

 private:
  struct Feed;
  // Provers and searches ask different questions. A proof has to cover all that the feeders can leave, and a
  // witness has to keep to what is stated.
  struct Checked {
    Checked(const Model& model, const ir::Request& proved, const ir::Request& searched,
            const Settings& settings);

    ir::Question covered;
    ir::Question tried;
    Problem for_provers;
    Problem for_searches;
    Verdicts verdicts;
    Doubts inherited;
    std::map<ir::ObjectId, Carried> fed;
  };

  Carried left_by(std::size_t stage, ir::ObjectId output) const;
  std::vector<Feed> feeds_of(std::size_t stage, const Supposed& supposed);
  void check(std::size_t stage, const std::vector<Feed>& feeds, const Settings& settings, Work work);
  void add_hazards(std::size_t stage, const Feed& feed);

  std::vector<PipelineStage> stages_;
  Settings brief_;
  std::deque<Checked> checked_;
  std::deque<SearchState> searches_;
  std::vector<std::string> hints_;
  bool supposes_a_range_ = false;
};

}  // namespace cldrift::checker
