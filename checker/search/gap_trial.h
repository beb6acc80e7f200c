// A launch with two platforms, and the small random changes by which a search widens the gap between them.
#pragma once

#include "checker/search/state.h"

namespace cldrift::checker {

// One value for all elements of a field: a number of few digits, with one more bit far below them, and a step
// to a neighbour. Products of such numbers land beside the ties of a long sum, so that each term rounds the
// same way on one platform and the other way on the other.
struct Level {
  ir::Scalar scalar;
  Real coarse = 0;
  Real fine = 0;
  int ulps = 0;
};

struct GapTrial {
  Sample sample;
  std::array<std::shared_ptr<const CompiledPlatform>, 2> pair;
  std::map<Place, Level> levels;

  void set(Place place, Level level);
  // A sum of so many times the terms has its ties as many times further apart.
  void scale_levels(Real factor);
};

class Mutator {
 public:
  // What a change may touch. Few single elements carry over to a longer launch, and no integers do.
  enum class Reach : std::uint8_t { elements, whole_buffers };

  Mutator(SearchState& state, Random& random);

  // `inputs` are those that the trial reads. Says whether integers have changed, so that the rest of the
  // launch may no longer run.
  bool change(GapTrial& trial, std::span<const executor::Datum> inputs, Reach reach);
  // Takes a typical or a random platform for each side, and keeps their schedules.
  void change_platforms(GapTrial& trial);

 private:
  void change_choice(GapTrial& trial);
  void change_level(GapTrial& trial, const executor::Datum& input);
  void aim_at_ties(GapTrial& trial, std::span<const executor::Datum> inputs);
  void set_level(GapTrial& trial, const executor::Datum& input, const Level& level) const;
  Place field_of(Place place) const;
  void change_float(GapTrial& trial, const executor::Datum& input, const executor::Datum& other);
  void change_integer(GapTrial& trial, const executor::Datum& input);
  const executor::Datum& pick(std::span<const executor::Datum> inputs);
  void pin(Sample& sample, const executor::Datum& input, Real value) const;
  ir::Range ordinary_range(const executor::Datum& input) const;
  std::shared_ptr<const CompiledPlatform> prepared(Platform platform, std::size_t side);

  SearchState& state_;
  Random& random_;
  std::vector<Platform> typical_;
  std::vector<ChoiceId> choices_;  // of arithmetic
};

}  // namespace cldrift::checker
