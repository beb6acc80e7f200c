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

bool Explorer::learn(const Sample& sample, const executor::Outcome& outcome) {
  const std::vector<ir::LocationId>& order = state_.problem.model.flow.order;
  const auto is_new = [&](ir::LocationId at) { return outcome.reached[at] != 0 && !reached_by_[at]; };
  if (std::ranges::none_of(order, is_new)) return false;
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
  return true;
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

// A launch that got to a branch of which one arm has never run, with other values for what decides it.
std::optional<Sample> Explorer::past_frontier(const Sample& donor) {
  if (frontier_.empty()) return std::nullopt;
  const ir::LocationId from = random_.pick(frontier_);
  const auto& [parameters, follows_local_id] = steering_of(from);
  Sample sample = pool_[reached_by_[from].value()];
  if (follows_local_id && random_.one_in(16) && enlarge_groups(sample)) return sample;
  if (parameters.empty()) return std::nullopt;
  do {
    const Parameter parameter = random_.pick(parameters);
    (parameter.is_level ? sample.levels : sample.pinned)[parameter.place] =
        another_value(sample, donor, parameter);
  } while (random_.one_in(2));
  if (random_.one_in(3)) draw_focus(sample, random_);
  sample.seed = donor.seed;
  sample.style = donor.style;
  return sample;
}

// To the largest that devices have, with the focus on the last work-item.
bool Explorer::enlarge_groups(Sample& sample) {
  const ir::Question& question = state_.problem.question;
  ir::Geometry& shape = sample.shape;
  if (question.local_size || question.global_size || !question.varies[0] ||
      shape.items_per_group() >= largest_group)
    return false;
  shape.global[0] = shape.local[0] *= largest_group / shape.items_per_group();
  sample.width = std::max(sample.width, shape.global[0]);
  sample.focus[0] = shape.local[0] - 1;
  return sample.settle();
}

// The length of a loop decides a test of its counter, so what controls the branch counts too. Inputs that the
// question ties to others are left out.
const Explorer::Steering& Explorer::steering_of(ir::LocationId from) {
  const auto [entry, is_new] = steering_.try_emplace(from);
  Steering& steering = entry->second;
  const ir::Kernel& kernel = state_.problem.model.kernel;
  const ir::Flow& flow = state_.problem.model.flow;
  const ir::Question& question = state_.problem.question;
  const std::optional<ValueId> guard = kernel.locations[from].edges[0].guard;
  if (!is_new || !guard) return steering;
  const ValueSet data = state_.problem.dependence.upstream(*guard, Through::data);
  const ValueSet all = state_.problem.dependence.upstream(*guard, Through::data_and_control);
  bool follows_counter = false;
  for (const ValueId id : kernel.placed()) {
    const ir::Op& op = kernel[id];
    steering.follows_local_id |=
        data[id] && op.code == ir::Opcode::query && static_cast<ir::Query>(op.mask) != ir::Query::global_id;
    follows_counter |=
        data[id] && op.code == ir::Opcode::phi && flow.loop_headed_by(flow.home[id].value()) != nullptr;
  }
  std::set<Place> listed;
  for (const ir::ObjectId id : state_.subject.hints.used) {
    const bool is_level = !state_.subject.roles.is_parameter[id];
    if (is_level && (kernel.objects[id].role != ir::Role::buffer || question.restricts(id))) continue;
    for (const ValueId read : flow.readers[id]) {
      const bool is_float = ir::is_float(kernel[read].type);
      if (!(data[read] || (all[read] && follows_counter && !is_float)) || (is_float && is_level)) continue;
      for (const ir::Field* field : ir::fields_read_by(kernel, flow, read, id)) {
        const std::optional<Bits> address = is_level ? std::nullopt : kernel.constant(kernel[read].args[0]);
        const Place place{id, address ? *address - ir::address_of(id) : field->offset};
        if (!question.is_related(place) && question.shape(id) == ir::Shape::any &&
            question.left_out_at(place).empty() && listed.insert(place).second)
          steering.parameters.push_back({place, field->scalar, is_level});
      }
    }
  }
  return steering;
}

Bits Explorer::another_value(const Sample& sample, const Sample& donor, Parameter parameter) {
  const auto [place, scalar, is_level] = parameter;
  const InputHints& hints = state_.subject.hints;
  const Real present = scalar.value(sample.value(place, scalar));
  const auto step = static_cast<Real>(hints.uses[place.object].alignment);
  const Real power = std::ldexp(step, random_.between(0, 9));
  const Real past_landmark = hints.integers.empty() ? power : random_.pick(hints.integers) + 2 * step;
  const Real mask = scalar.value(ir::mask_of(scalar.type));
  Real value = random_.pick(
      std::array{Real{0}, power, power, 2 * present, present + step, present - step, past_landmark});
  if (is_level) value = random_.pick(std::array{Real{0}, Real{0}, step, step, 2 * step, mask, value});
  if (ir::is_float(scalar.type)) value = random_.pick(std::array{0.01L, 0.1L, 10.0L, 100.0L});
  return !random_.one_in(4) && state_.subject.range_at(place, scalar).contains(value)
             ? scalar.bits(value)
             : donor.value(place, scalar);
}

}  // namespace cldrift::checker
