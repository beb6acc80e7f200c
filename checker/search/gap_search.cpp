// Widens the gaps that the other searches have seen: by other inputs and platforms, and by longer loops.
#include <algorithm>
#include <cmath>

#include "checker/search/gap_climb.h"
#include "checker/search/searches.h"

namespace cldrift::checker {
namespace {

using Lengths = std::map<Place, ir::Scalar>;
using Reach = Mutator::Reach;

// In units of the search's steps. They do not grow with a stated length, so neither does the time of a check.
struct Shares {
  std::uint64_t climbs;
  std::uint64_t lengths;
};
constexpr Shares once_decided{1, 4};
constexpr Shares while_open{5, 15};

constexpr Real short_trips = 64;
constexpr Real longest = 1 << 22;
constexpr Real widest_stride = 16;
constexpr std::uint64_t widest_image = 64;
constexpr unsigned starts = 32;

GapTrial trial_of(SearchState& state, const Sample& sample, const std::array<Platform, 2>& platforms) {
  return {sample,
          {std::make_shared<CompiledPlatform>(state.runner.prepare(platforms[0])),
           std::make_shared<CompiledPlatform>(state.runner.prepare(platforms[1]))}};
}

void climb_from_widest(SearchState& state, Mutator& mutator, std::uint64_t steps) {
  const std::map<Gauge, Widest> all = state.widest;
  for (const auto& [gauge, widest] : all) {
    if (!widest.sample || std::isinf(widest.seen)) continue;
    Climber climber(state, mutator, {{gauge, 1}});
    if (std::optional<Foothold> from = climber.glimpse(trial_of(state, *widest.sample, widest.platforms)))
      climber.witness(climber.climb(std::move(*from), Reach::elements, steps / all.size()).trial, steps);
  }
}

// The integer arguments with a stated range on which this branch hangs.
void add_lengths(const SearchState& state, const ir::Location& branch, Lengths& lengths) {
  const ir::Kernel& kernel = state.problem.model.kernel;
  const ir::Flow& flow = state.problem.model.flow;
  for (const ir::Edge& edge : branch.edges) {
    if (!edge.guard) continue;
    const ValueSet upstream = state.problem.dependence.upstream(*edge.guard, Through::data);
    for (const ir::ObjectId id : state.subject.hints.used)
      for (const ValueId read : flow.readers[id])
        if (kernel.objects[id].role == ir::Role::value && upstream[read])
          for (const ir::Field* field : ir::fields_read_by(kernel, flow, read, id))
            if (!ir::is_float(field->scalar.type) && state.subject.has_range_at({id, field->offset}))
              lengths.emplace(Place{id, field->offset}, field->scalar);
  }
}

struct Nest {
  Lengths lengths;
  int depth = 1;  // of the loops that they can end
};

// If the launch grows, so do the sizes that keep work-items idle.
Nest nest_of(const SearchState& state, bool launch_grows) {
  const Model& model = state.problem.model;
  Nest nest;
  ir::IndexVector<ir::LocationId, int> depths(model.kernel.locations.size());
  for (const ir::Loop& loop : model.flow.loops) {
    Lengths own;
    for (const ir::LocationId at : loop.body)
      if (std::ranges::any_of(model.kernel.locations[at].edges,
                              [&](const ir::Edge& edge) { return !loop.contains[edge.target]; }))
        add_lengths(state, model.kernel.locations[at], own);
    if (own.empty()) continue;
    nest.lengths.merge(own);
    for (const ir::LocationId at : loop.body) nest.depth = std::max(nest.depth, ++depths[at]);
  }
  if (launch_grows)
    for (const ir::Location& location : model.kernel.locations) add_lengths(state, location, nest.lengths);
  return nest;
}

// What else a longer loop takes, in one kernel.
struct Plan {
  std::set<Place> kept;          // these stay small, as the start or the step of a loop has to
  std::optional<unsigned> axis;  // along which the launch grows too
  bool is_centred = false;       // the watched work-item has the length on either side, as a window needs
};

// Inputs are chosen at a short length, where a try is cheap, and then go up a ladder of lengths. Each rung is
// a power of two above the last, so that a sum ends in the same part of its binade.
class Ladder {
 public:
  Ladder(SearchState& state, Mutator& mutator, Random& random, std::optional<Platform> schedule)
      : state_(state),
        mutator_(mutator),
        random_(random),
        schedule_(std::move(schedule)),
        nest_(nest_of(state, schedule_.has_value())),
        climber_(state, mutator, weights()) {
    for (const auto& [place, scalar] : nest_.lengths)
      top_ = std::max(top_, std::min(state.subject.range_at(place, scalar).high, longest));
  }

  void run(std::uint64_t steps) {
    if (top_ <= 1) return;
    end_ = state_.runner.spent + steps;
    length_ = top_;
    while (std::pow(length_, growth_) > short_trips) length_ /= 2;
    std::optional<Foothold> here = start();
    if (!here) return;
    here = improved(*here, length_ < top_ ? steps / 8 : left());
    Real most = widest_stride;
    while (length_ < top_ && most >= 2 && std::isfinite(here->score)) {
      const Real room = affordable(*here);
      if (room < 2) break;
      // The last rung takes most of the steps, so the one before it lies well below.
      const Real factor = std::min(most, room > widest_stride ? room / 8 : room);
      if (std::optional<Foothold> next = step(*here, factor, factor < room))
        here = std::move(next);
      else
        most = factor / 4;
    }
  }

 private:
  std::uint64_t left() const { return end_ - std::min(end_, state_.runner.spent); }

  // Each gauge counts by how much it has grown.
  Weights weights() const {
    Weights all;
    for (const auto& [gauge, widest] : state_.widest)
      if (widest.seen > 0 && std::isfinite(widest.seen)) all[gauge] = 1 / widest.seen;
    return all;
  }

  bool lengthen(Sample& sample, Real length) const {
    const auto whole = static_cast<std::uint64_t>(length);
    for (const auto& [place, scalar] : nest_.lengths) {
      const ir::Range range = state_.subject.range_at(place, scalar);
      const Real wanted = plan_.kept.contains(place) ? 1 : static_cast<Real>(whole);
      sample.pinned[place] = scalar.bits(std::clamp(wanted, range.low, range.high));
    }
    if (const std::optional<unsigned> d = plan_.axis) {
      const std::uint64_t size = plan_.is_centred ? 2 * whole + 1 : std::max<std::uint64_t>(whole, 1);
      const std::uint64_t local = sample.shape.local.at(*d);
      sample.shape.global.at(*d) = (size + local - 1) / local * local;
      if (plan_.is_centred) sample.focus.at(*d) = whole;
    }
    for (unsigned d = 0; d < 3; ++d) sample.focus.at(d) %= sample.shape.global.at(d);
    if (state_.problem.model.kernel.contains(ir::Opcode::image_read))  // a window has to fit the images
      sample.width = std::max(sample.width, std::min(2 * whole + 1, widest_image));
    const auto holds = [&](const ir::Constraint& constraint) {
      return constraint.holds(sample.value(constraint.places[0], constraint.scalars[0]),
                              sample.value(constraint.places[1], constraint.scalars[1]));
    };
    return sample.settle() && std::ranges::all_of(state_.subject.question.constraints, holds);
  }

  // A launch whose watched work-item does the most work, with a gap, and with little other work.
  std::optional<Foothold> start() {
    const std::uint64_t stop = state_.runner.spent + left() / 16;
    std::optional<Foothold> best;
    std::tuple<int, bool, int, Real> best_merit;
    Plan best_plan;
    for (unsigned round = 0; round < starts && state_.runner.spent < (best ? stop : end_); ++round) {
      GapTrial trial = drawn(round);
      if (!lengthen(trial.sample, length_)) continue;
      const std::optional<Foothold> own = climber_.glimpse(trial);
      std::optional<Foothold> found = own ? climber_.witness(trial, left() / 32) : std::nullopt;
      if (!found) continue;
      const std::tuple merit(std::ilogb(own->cost / companions(trial.sample)), found->score > 0,
                             -std::ilogb(found->cost), found->score);
      if (best && merit <= best_merit) continue;
      best = std::move(found);
      best_merit = merit;
      best_plan = plan_;
    }
    plan_ = std::move(best_plan);
    return best;
  }

  // The work-items that run when one is watched.
  std::uint64_t companions(const Sample& sample) const {
    if (sample.whole) return sample.shape.items();
    return state_.runner.machine(0).runs_in_groups() ? sample.shape.items_per_group() : 1;
  }

  GapTrial drawn(unsigned round) {
    const Platform first = first_side(state_.problem.model);
    GapTrial trial = trial_of(state_, draw_sample(state_.subject, random_, 1 + 2 * (round % 8)),
                              {first, schedule_.value_or(first)});
    trial.sample.whole = schedule_.has_value();
    if (round % 2 == 0) trial.sample.focus = {};
    mutator_.change_platforms(trial);
    plan_ = {};
    const ir::Question& question = state_.problem.question;
    if (const unsigned d = schedule_ ? 0 : round % 4;
        d < 3 && question.varies.at(d) && !question.global_size &&
        (schedule_ || sees_launch_size(state_.problem.model.kernel)))
      plan_.axis = d;
    plan_.is_centred = plan_.axis && !schedule_ && round / 4 % 2 == 0;
    for (const auto& [place, scalar] : nest_.lengths)
      if (nest_.lengths.size() > 1 && round >= starts / 4 && random_.one_in(3)) plan_.kept.insert(place);
    return trial;
  }

  // Where no longer launch will follow, single elements may change too.
  Foothold improved(const Foothold& from, std::uint64_t steps) {
    std::optional<Foothold> seen =
        steps > 8 * from.cost ? climber_.glimpse(from.trial, from.cost) : std::nullopt;
    if (!seen) return from;
    const bool is_last = length_ >= top_;
    Foothold best = climber_.climb(std::move(*seen), Reach::whole_buffers, is_last ? steps / 2 : steps);
    if (is_last) best = climber_.climb(std::move(best), Reach::elements, steps / 2);
    return climber_.witness(std::move(best.trial), left()).value_or(from);
  }

  // The largest power of two by which the length can grow.
  Real affordable(const Foothold& here) const {
    const auto steps = static_cast<Real>(std::min(left(), 2 * state_.runner.whole_launch().steps));
    const Real factor = std::min(std::pow(steps / static_cast<Real>(here.cost), 1 / growth_), top_ / length_);
    return factor < 1 ? 0 : std::ldexp(1.0L, std::ilogb(factor));
  }

  // Whether the ties move with the length depends on the kernel, so the early rungs try both.
  std::optional<Foothold> step(const Foothold& here, Real factor, bool is_early) {
    std::optional<Foothold> best;
    const bool moved_so_far = ties_move_;
    for (const bool moves : {moved_so_far, !moved_so_far}) {
      GapTrial trial = here.trial;
      if (moves) trial.scale_levels(std::pow(factor, std::rint(growth_)));
      if (!lengthen(trial.sample, length_ * factor)) return std::nullopt;
      std::optional<Foothold> found = climber_.witness(std::move(trial), left() / 2);
      if (!found) break;
      if (!best || found->score > best->score) {
        best = std::move(found);
        ties_move_ = moves;
      }
      if (!is_early || here.trial.levels.empty()) break;
    }
    if (!best) return best;
    growth_ = std::max(
        std::log(static_cast<Real>(best->cost) / static_cast<Real>(here.cost)) / std::log(factor), 1.0L);
    length_ *= factor;
    return improved(*best, left() / (length_ < top_ ? 16 : 2));
  }

  SearchState& state_;
  Mutator& mutator_;
  Random& random_;
  std::optional<Platform> schedule_;  // of the second side
  Nest nest_;
  Plan plan_;
  Climber climber_;
  Real top_ = 0;
  Real length_ = 0;
  Real growth_ = nest_.depth;  // the cost goes with this power of the length
  bool ties_move_ = true;
  std::uint64_t end_ = 0;
};

// That of the widest gap, if the order of work-items made it.
std::optional<Platform> telling_schedule(const SearchState& state) {
  const ir::Question& question = state.problem.question;
  if (question.global_size || !question.varies[0]) return std::nullopt;
  for (const auto& [gauge, widest] : state.widest)
    if (widest.sample && schedule_of(state.problem.model, widest.platforms[1]).reorders())
      return widest.platforms[1];
  return std::nullopt;
}

}  // namespace

// Without a range a gap has no limit, so only an open verdict makes a wider one worth having.
void search_gaps(SearchState& state) {
  const Problem& problem = state.problem;
  const bool is_open =
      problem.question.has_tolerance() && state.verdicts.results() == report::Results::undecided;
  if (state.widest.empty() || (!is_open && (problem.settings.is_trial || !problem.question.restricts_any())))
    return;
  Random random{21};
  Mutator mutator(state, random);
  const Shares shares = is_open ? while_open : once_decided;
  climb_from_widest(state, mutator, shares.climbs * problem.budget.search_steps);
  Ladder(state, mutator, random, telling_schedule(state)).run(shares.lengths * problem.budget.search_steps);
}

}  // namespace cldrift::checker
