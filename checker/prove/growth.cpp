// The bounds are proved for a ladder of limits on the sizes, and a polynomial is laid above the steps.
#include "checker/prove/growth.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace cldrift::checker {
namespace {

constexpr Real long_loop = 0x1p24L;
constexpr Real highest_limit = 1e9L;
constexpr int highest_power = 6;

// The integers without an upper limit that are passed by value, and bear on how often a long loop goes round.
std::vector<std::string> open_sizes(const Problem& problem, const bounds::Bounds& known) {
  const Model& model = problem.model;
  std::vector<ValueId> tests;
  for (const ir::Loop& loop : model.flow.loops)
    for (const ir::LocationId at : loop.body)
      for (const ir::Edge& edge : model.kernel.locations[at].edges)
        if (edge.guard && known[*edge.guard].runs > long_loop &&
            std::ranges::any_of(model.kernel.locations[at].edges,
                                [&](const ir::Edge& each) { return !loop.contains[each.target]; }))
          tests.push_back(*edge.guard);
  const ValueSet upstream = problem.dependence.upstream(tests, Through::data);
  std::vector<std::string> names;
  for (const ir::ObjectId id : model.kernel.objects.ids()) {
    const ir::Object& object = model.kernel.objects[id];
    if (object.role == ir::Role::value && object.layout.fields.size() == 1 &&
        !ir::is_float(object.layout.fields[0].scalar.type) &&
        std::ranges::any_of(model.flow.readers[id], [&](ValueId read) {
          return upstream[read] && known[read].range.high >= object.layout.fields[0].scalar.highest() / 2;
        }))
      names.push_back(object.name);
  }
  return names;
}

struct Rung {
  Real lowest;  // of the sizes that no earlier one covers
  Real highest;
  bounds::Bounds bounds;
};

std::vector<Rung> climb(const Problem& problem, const std::vector<std::string>& sizes) {
  std::vector<Rung> ladder;
  for (Real limit = 1, last = 0; last < highest_limit;
       last = limit, limit = std::min(std::ceil(1.4L * limit), highest_limit)) {
    std::vector<std::string> statements;
    statements.reserve(sizes.size());
    for (const std::string& size : sizes)
      statements.push_back(fmt::format("assume {} <= {:.0f}", size, limit));
    try {
      const ir::Question question = problem.question.stating(statements);
      ladder.push_back(
          {ladder.empty() ? 1 : last + 1, limit,
           bounds::analyse(
               {problem.model, question, problem.dependence, {}, {}, problem.budget.bounds_work / 32})});
    } catch (const ir::InputError&) {  // a size is stated to be larger
      continue;
    }
  }
  return ladder;
}

// Where the errors of a float sum begin to feed themselves, the gap leaves its polynomial, and the formula
// ends.
std::optional<Growth> fitted(Growth growth, const std::vector<Rung>& ladder, const std::vector<Real>& gaps) {
  const auto at = [&](Real size) {
    return static_cast<std::size_t>(std::ranges::lower_bound(ladder, size, {}, &Rung::highest) -
                                    ladder.begin());
  };
  const std::size_t low = at(100);
  const std::size_t high = at(1e5L);
  if (high >= ladder.size() || low == high || !(gaps[low] > 0) || std::isinf(gaps[high])) return std::nullopt;
  growth.power = static_cast<int>(
      std::lround(std::log(gaps[high] / gaps[low]) / std::log(ladder[high].highest / ladder[low].highest)));
  if (growth.power < 1 || growth.power > highest_power) return std::nullopt;
  const auto factor = [&](std::size_t i) { return gaps[i] / std::pow(ladder[i].lowest, growth.power); };
  for (std::size_t i = at(1e3L); i <= high; ++i) growth.factors[1] = std::max(growth.factors[1], factor(i));
  growth.factors[1] *= 1.25L;
  std::size_t end = high + 1;
  while (end < ladder.size() && factor(end) <= growth.factors[1]) ++end;
  growth.limit = ladder[end - 1].highest;
  for (std::size_t i = 0; i < end; ++i)
    growth.factors[0] = std::max(growth.factors[0], (factor(i) - growth.factors[1]) * ladder[i].lowest);
  return !std::isfinite(growth.factors[0] + growth.factors[1]) ? std::nullopt : std::optional(growth);
}

}  // namespace

std::vector<Growth> growth_of_gaps(const Problem& problem, const bounds::Bounds& known) {
  const Model& model = problem.model;
  const std::vector<std::string> sizes = open_sizes(problem, known);
  if (sizes.empty()) return {};
  const std::vector<Rung> ladder = climb(problem, sizes);
  std::vector<Growth> found;
  for (const ir::ObjectId id : model.kernel.objects.ids()) {
    if (!model.kernel.objects[id].is_result()) continue;
    for (const Measure measure : {Measure::relative, Measure::absolute}) {
      if (measure == Measure::relative && !problem.question.has_relative_tolerance(id)) continue;
      std::vector<Real> gaps(ladder.size());
      for (std::size_t i = 0; i < ladder.size(); ++i)
        for (const ValueId write : model.flow.writers[id])
          gaps[i] = std::max(gaps[i], measure == Measure::relative ? ladder[i].bounds[write].relative
                                                                   : ladder[i].bounds[write].gap);
      const std::optional<Growth> growth = fitted({id, measure, sizes}, ladder, gaps);
      if (!growth) continue;
      found.push_back(*growth);
      break;
    }
  }
  return found;
}

}  // namespace cldrift::checker
