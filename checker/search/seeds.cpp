#include "checker/search/seeds.h"

#include <algorithm>
#include <cmath>

namespace cldrift::checker {
namespace {

constexpr unsigned rounds_without_variations = 16;

}  // namespace

Explorer::Explorer(const SearchState& state, Random& random)
    : state_(state), random_(random), reached_by_(state.problem.model.kernel.locations.size()) {}

void Explorer::confine_to(const Sample& start) {
  pool_.push_back(start);
  confined_ = true;
}

void Explorer::learn(const Sample& sample, const executor::Outcome& outcome) {
  const std::vector<ir::LocationId>& order = state_.problem.model.flow.order;
  const auto is_new = [&](ir::LocationId at) { return outcome.reached[at] != 0 && !reached_by_[at]; };
  if (std::ranges::none_of(order, is_new)) return;
  // The newest launch gets furthest, so it is the one to go on from, wherever it has been.
  for (const ir::LocationId at : order)
    if (outcome.reached[at] != 0) reached_by_[at] = pool_.size();
  pool_.push_back(sample);
  frontier_.clear();
  std::ranges::copy_if(order, std::back_inserter(frontier_), [&](ir::LocationId at) {
    return reached_by_[at] &&
           std::ranges::any_of(state_.problem.model.kernel.locations[at].edges,
                               [&](const ir::Edge& edge) { return !reached_by_[edge.target]; });
  });
}

Sample Explorer::next() {
  Sample donor = fresh();
  if (pool_.empty() || (!confined_ && (round_ < rounds_without_variations || random_.one_in(3))))
    return donor;
  if (!confined_ && random_.one_in(3))
    if (std::optional<Sample> further = past_frontier(donor)) return *further;
  Sample sample = random_.one_in(2)
                      ? random_.pick(pool_)
                      : pool_[pool_.size() - 1 - random_.below(std::min<std::size_t>(pool_.size(), 4))];
  const auto& objects = state_.problem.model.kernel.objects;
  const std::vector<ir::ObjectId>& used = state_.subject.hints.used;
  if (!confined_ && !used.empty() && random_.one_in(4)) {  // one parameter changes, and the rest stay
    const ir::ObjectId id = random_.pick(used);
    if (objects[id].role == ir::Role::value && !objects[id].layout.fields.empty()) {
      const ir::Field& field = random_.pick(objects[id].layout.fields);
      if (!ir::is_float(field.scalar.type))
        sample.pinned[{id, field.offset}] = donor.value({id, field.offset}, field.scalar);
    }
    if (random_.one_in(2)) draw_focus(sample, random_);
    if (random_.one_in(2)) return sample;
  }
  sample.seed = donor.seed;
  sample.style = donor.style;
  return sample;
}

// A launch that got to a branch of which one arm has never run, with other values for the integers that
// decide it.
std::optional<Sample> Explorer::past_frontier(const Sample& donor) {
  if (frontier_.empty()) return std::nullopt;
  const ir::LocationId from = random_.pick(frontier_);
  const std::vector<Parameter>& parameters = parameters_that_steer(from);
  if (parameters.empty()) return std::nullopt;
  Sample sample = pool_[reached_by_[from].value()];
  do {
    const Parameter parameter = random_.pick(parameters);
    sample.pinned[parameter.place] = another_value(sample, donor, parameter);
  } while (random_.one_in(2));
  if (random_.one_in(3)) draw_focus(sample, random_);
  sample.seed = donor.seed;
  sample.style = donor.style;
  return sample;
}

// Those that the question ties to others are left out.
const std::vector<Explorer::Parameter>& Explorer::parameters_that_steer(ir::LocationId from) {
  const auto [entry, is_new] = steering_.try_emplace(from);
  if (!is_new) return entry->second;
  const ir::Kernel& kernel = state_.problem.model.kernel;
  const ir::Flow& flow = state_.problem.model.flow;
  const std::vector<ir::Edge>& edges = kernel.locations[from].edges;
  if (!edges[0].guard) return entry->second;
  const ValueSet upstream = state_.problem.dependence.upstream(edges[0].guard.value(), Through::data);
  for (const ir::ObjectId id : state_.subject.hints.used)
    for (const ValueId read : flow.readers[id])
      if (kernel.objects[id].role == ir::Role::value && upstream[read])
        for (const ir::Field* field : ir::fields_read_by(kernel, flow, read, id))
          if (!ir::is_float(field->scalar.type) && !state_.problem.question.is_related({id, field->offset}))
            entry->second.push_back({{id, field->offset}, field->scalar});
  return entry->second;
}

Bits Explorer::another_value(const Sample& sample, const Sample& donor, Parameter parameter) {
  const auto [place, scalar] = parameter;
  const Real present = scalar.value(sample.value(place, scalar));
  const auto step = static_cast<Real>(state_.subject.hints.uses[place.object].alignment);
  const Real power = std::ldexp(step, random_.between(0, 9));
  const Real value =
      random_.pick(std::array{Real{0}, power, power, 2 * present, present + step, present - step});
  return !random_.one_in(4) && state_.subject.range_at(place, scalar).contains(value)
             ? scalar.bits(value)
             : donor.value(place, scalar);
}

}  // namespace cldrift::checker
