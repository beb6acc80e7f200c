// Chooses the launches that a search tries: new ones, and variations of those that reached something new.
#pragma once

#include "checker/search/searches.h"

namespace cldrift::checker {

class Explorer {
 public:
  Explorer(const SearchState& state, Random& random);

  // From now on every launch is a variation of this one, with the same pinned values.
  void confine_to(const Sample& start);
  // Takes note of a launch that ended cleanly, and says whether it reached something new.
  bool learn(const Sample& sample, const executor::Outcome& outcome);

  Sample fresh() { return draw_sample(state_.subject, random_, round_++); }
  Sample next();
  unsigned rounds() const { return round_; }

 private:
  struct Parameter {
    Place place;
    ir::Scalar scalar;
    bool is_level = false;  // of this field in all the elements of a buffer
  };
  // What decides a branch.
  struct Steering {
    std::vector<Parameter> parameters;
    bool follows_local_id = false;
  };

  std::optional<Sample> past_frontier(const Sample& donor);
  const Steering& steering_of(ir::LocationId from);
  bool enlarge_groups(Sample& sample);
  Bits another_value(const Sample& sample, const Sample& donor, Parameter parameter);

  const SearchState& state_;
  Random& random_;
  unsigned round_ = 0;
  bool confined_ = false;
  std::vector<Sample> pool_;
  ir::IndexVector<ir::LocationId, std::optional<std::size_t>> reached_by_;  // into the pool
  std::vector<ir::LocationId> frontier_;                                    // reached, unlike a successor
  std::map<ir::LocationId, Steering> steering_;
};

}  // namespace cldrift::checker
