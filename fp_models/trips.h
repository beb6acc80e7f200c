// The trips of loops in which two values are taken when they are compared.
#pragma once

#include <array>
#include <map>

#include "fp_models/model.h"

namespace cldrift::fp_models {

// One of the two values that are compared, or a part of it.
struct Term {
  ValueId id{};
  unsigned side = 0;

  Term with(ValueId other) const { return {other, side}; }
};

// In which trips the two sides are taken. In a loop that is not named here, nor lies in one with a lag, that
// is the same trip.
struct Trips {
  std::map<ir::LocationId, std::optional<unsigned>>
      lags;                                          // by header: the side that is later, if that is known
  std::array<std::map<ValueId, ValueId>, 2> starts;  // of the phis of the loops in their first trip

  bool is_at_start(Term phi) const { return starts.at(phi.side).contains(phi.id); }
  auto operator<=>(const Trips&) const = default;
};

enum class Way : std::uint8_t { in, round };

class Loops {
 public:
  explicit Loops(const Model& model) : kernel_(model.kernel), flow_(model.flow) {}

  // The loop that carries it, if it is a phi of a header.
  const ir::Loop* loop_of(ValueId id) const;
  std::vector<const ir::Edge*> edges_to(ValueId phi, Way way) const;
  ValueId given(ValueId phi, const ir::Edge& edge) const;

  // In how many of the loops around it the two sides are in different trips.
  std::ptrdiff_t lags_around(const Trips& trips, ir::LocationId at) const;
  // Nothing if that side is the later one.
  std::optional<Trips> entering(Trips trips, const ir::Loop& loop, const ir::Edge& edge, unsigned side) const;
  void leave_trip(Trips& trips, const ir::Loop& loop, unsigned side) const;
  // One side goes back by some trips, and `stays` does not.
  Trips going_back(Trips trips, const ir::Loop& loop, Term stays);

  // Whether it may hang on the trip of `loop`; and the same with the loop `entered` in its first.
  bool varies(ValueId id, const ir::Loop& loop);
  bool varies_but_for(ValueId id, const ir::Loop& loop, const ir::Loop* entered) const;

 private:
  const ir::Kernel& kernel_;
  const ir::Flow& flow_;
  std::map<std::pair<ValueId, ir::LocationId>, bool> varies_;
};

}  // namespace cldrift::fp_models
