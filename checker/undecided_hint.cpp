// What would probably settle a site that is left open.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "bounds/outline.h"
#include "checker/diagnose/source_names.h"
#include "checker/summary.h"
#include "ir/print.h"

namespace cldrift::checker {
namespace {

constexpr std::size_t max_names = 8;
constexpr std::size_t max_quoted = 48;
constexpr Real near_miss = 2;

// The inputs without a range that bear on a site: its floats, or else the integers that steer to it.
std::vector<std::string> inputs_without_range(const SearchState& state, const ValueSet& upstream,
                                              bool floats) {
  const ir::Kernel& kernel = state.problem.model.kernel;
  const ir::Flow& flow = state.problem.model.flow;
  std::optional<bounds::Outline> outline;  // few kernels need it, and each open site would pay for it
  const auto dominates = [&](ValueId first, ValueId second) {
    if (!outline) outline.emplace(state.problem.model);
    return outline->dominates(flow.home[first].value(), flow.home[second].value());
  };
  // What the kernel always writes first is an output.
  const auto reads_back = [&](ValueId read) {
    return std::ranges::any_of(state.problem.dependence.earlier_writes[read], [&](ValueId write) {
      const std::vector<ValueId>& ops = kernel.locations[flow.home[read].value()].ops;
      return flow.home[write] == flow.home[read]
                 ? std::ranges::find(ops, write) < std::ranges::find(ops, read)
                 : dominates(write, read);
    });
  };
  std::vector<std::string> names;
  for (const ir::ObjectId id : kernel.objects.ids()) {
    const auto bears = [&](ValueId reader) {
      return upstream[reader] && ir::is_float(kernel[reader].type) == floats && !reads_back(reader);
    };
    if (kernel.objects[id].is_input() && kernel.objects[id].role != ir::Role::sampler &&
        !state.problem.question.restricts(id) &&
        std::ranges::any_of(state.problem.model.flow.readers[id], bears))
      names.push_back("'" + kernel.objects[id].name + "'");
  }
  if (names.size() > max_names) {
    names[max_names - 1] = fmt::format("{} more inputs", names.size() - max_names + 1);
    names.resize(max_names);
  }
  return names;
}

// The operation at which the gap grows by the largest factor. All that follows a lost one is lost with it.
std::optional<ValueId> weakest_link(const Problem& problem, const bounds::Bounds& bounds, ValueId store) {
  const Model& model = problem.model;
  const ValueSet upstream = problem.dependence.upstream(store, Through::data);
  std::optional<ValueId> weakest;
  std::optional<ValueId> first_lost;
  Real most = 0;
  for (const ir::LocationId at : model.flow.order) {
    for (const std::vector<ValueId>* ids :
         {&model.kernel.locations[at].phis, &model.kernel.locations[at].ops}) {
      for (const ValueId id : *ids) {
        if (!upstream[id] || !ir::is_float(model.kernel[id].type) || bounds[id].gap == 0) continue;
        // A loop's variable is lost with whatever is lost inside the loop.
        const auto is_lost = [&](ValueId each) { return std::isinf(bounds[each].gap); };
        if (is_lost(id) && model.kernel[id].code != ir::Opcode::phi &&
            std::ranges::none_of(model.flow.sources[id], is_lost))
          return id;
        if (is_lost(id) && !first_lost) first_lost = id;
        if (is_lost(id)) continue;
        const auto share_of = [&](ValueId each) {
          return bounds[each].gap / std::max(bounds::largest(bounds[each].range), 0x1p-100L);
        };
        Real before = ir::ulp_at(model.kernel[id].type, 1);
        for (const ValueId source : model.flow.sources[id])
          if (model.flow.home[source] &&
              (model.kernel[id].code != ir::Opcode::phi || !model.flow.loop_headed_by(at) ||
               !model.flow.loop_headed_by(at)->contains[*model.flow.home[source]]))
            before = std::max(before, share_of(source));
        if (share_of(id) / before <= most) continue;
        most = share_of(id) / before;
        weakest = id;
      }
    }
  }
  return first_lost ? first_lost : weakest;
}

// A phi has no text, so it is named by what computes its next value.
std::string place_of_loss(const Model& model, const bounds::Bounds& bounds, ValueId id) {
  const ir::Op& op = model.kernel[id];
  const auto line_of = [&](ValueId each) { return line_name(model.kernel, each); };
  if (op.code == ir::Opcode::phi) {
    const ir::LocationId at = model.flow.home[id].value();
    ValueId shown = id;
    for (unsigned hop = 0; hop < 8 && model.kernel[shown].code == ir::Opcode::phi; ++hop)
      for (const ValueId source : model.flow.sources[ValueId(shown)])
        if (model.flow.home[source]) shown = source;
    return fmt::format(model.flow.loop_headed_by(at) != nullptr
                           ? fmt::runtime("the loop that carries the value of {}")
                           : fmt::runtime("the jump between the value of {} and the other arm's"),
                       line_of(shown));
  }
  const std::string_view text = model.kernel.span_of(id).text();
  const bool is_short =
      !text.empty() && text.size() <= max_quoted && text.find('\n') == std::string_view::npos;
  return fmt::format(
      "{} on {}{}", is_short ? fmt::format("'{}'", text) : "the operation", line_of(id),
      bounds[id].nan || !bounds::is_finite(bounds[id].range) ? ", which may not be finite" : "");
}

std::vector<std::string> promises_at(const SearchState& state, const ProvableTolerances& tolerances,
                                     ValueId store) {
  const ir::Kernel& kernel = state.problem.model.kernel;
  if (!ir::writes_memory(kernel[store].code)) return {};
  std::vector<std::string> promises;
  for (const ir::ObjectId target : state.problem.model.flow.targets[kernel[store].args[0]])
    if (const auto tolerance = tolerances.find(target); tolerance != tolerances.end())
      promises.push_back(fmt::format("a tolerance of {} would be proved for '{}'", tolerance->second,
                                     kernel.objects[target].name));
  return promises;
}

std::string advice_on_long_launch(const ir::Extent& size, Effort effort) {
  std::string limits;
  for (unsigned d = 0; d < 3; ++d)
    if (size[d] > 1)
      limits += fmt::format(" --assume '{} <= {}'", ir::name_along(d, ir::Query::global_size), size[d]);
  return fmt::format("one work-item seems to differ, but the whole launch is too long for a witness, so {}",
                     limits.empty()
                         ? "narrow the ranges"
                         : fmt::format("{}replace the stated global size by{}",
                                       effort == Effort::deep ? "" : "try --effort deep, or ", limits));
}

}  // namespace

// A tolerance is of a whole result, so it has to cover every store to that, and any hazard spoils it.
ProvableTolerances provable_tolerances(const Problem& problem, const Verdicts& verdicts) {
  if (verdicts.bounds().empty()) return {};
  const auto gaps = verdicts.proved_gaps(Given::conditions);
  const auto shares = verdicts.proved_gaps(Given::conditions, Measure::relative);
  ProvableTolerances tolerances;
  for (const ir::ObjectId result : gaps.ids()) {
    if (!problem.model.kernel.objects[result].is_result()) continue;
    Real size = 0;
    for (const ValueId write : problem.model.flow.writers[result])
      size = std::max(size, bounds::largest(verdicts.bounds()[write].range));
    if (problem.question.has_relative_tolerance(result) && shares[result] > 0 &&
        is_telling(shares[result], 1))
      tolerances[result] = "rel:" + rounded_up(shares[result]);
    else if (gaps[result] > 0 && is_telling(gaps[result], size) && gaps[result] < 1e3L)
      tolerances[result] = "abs:" + rounded_up(gaps[result]);
  }
  return tolerances;
}

// More effort divides the ranges further, which wins a small factor and no more.
std::optional<UnknownReason> why_beyond_tolerance(const Problem& problem, const Verdicts& verdicts,
                                                  ValueId store) {
  const Model& model = problem.model;
  if (!ir::writes_memory(model.kernel[store].code) || verdicts.bounds().empty()) return std::nullopt;
  const bounds::Bound& bound = verdicts.bounds()[store];
  Real excess = ir::infinity;
  bool has_tolerance = false;
  for (const ir::ObjectId object : model.flow.targets[model.kernel[store].args[0]]) {
    for (const ir::Tolerance& tolerance : problem.question.tolerances(object)) {
      if (tolerance.amount == 0) continue;
      has_tolerance = true;
      const Real unit = tolerance.kind == ir::Tolerance::Kind::ulp
                            ? ir::ulp_at(model.kernel.access_type(model.kernel[store]), 1)
                            : 1;
      excess = std::min(excess, (tolerance.kind == ir::Tolerance::Kind::abs ? bound.gap : bound.relative) /
                                    (unit * tolerance.amount));
    }
  }
  if (!has_tolerance || excess <= 1) return std::nullopt;
  const std::string opening = "no input was found that exceeds the tolerance, but ";
  if (excess <= near_miss && problem.settings.effort != Effort::deep)
    return UnknownReason{report::Reason::budget, opening + "the bound misses it narrowly"};
  const std::optional<ValueId> link = weakest_link(problem, verdicts.bounds(), store);
  const bool is_cause = link && (std::isinf(verdicts.bounds()[*link].gap) || !std::isinf(bound.gap));
  if (!is_cause)
    return UnknownReason{report::Reason::imprecise,
                         opening + "two platforms may not store here alike, which has no bound"};
  return UnknownReason{
      report::Reason::imprecise,
      fmt::format("{}the bound {} at {}", opening, std::isinf(bound.gap) ? "is lost" : "grows most",
                  place_of_loss(model, verdicts.bounds(), *link))};
}

std::string undecided_hint(const SearchState& state, const ProvableTolerances& tolerances, ValueId site) {
  const Model& model = state.problem.model;
  if (!state.problem.settings.symmetry)
    return "--no-symmetry expands only a small launch of stated sizes, so state them, or leave it out";
  const ValueSet data = state.problem.dependence.upstream(site, Through::data);
  const ValueSet all = state.problem.dependence.upstream(site, Through::data_and_control);
  std::vector<std::string> names = inputs_without_range(state, all, true);
  if (names.empty() && (!model.flow.loops.empty() || !state.reached[site]))
    names = inputs_without_range(state, all, false);
  std::string ranges = names.empty() ? "" : fmt::format("give {} a range", fmt::join(names, ", "));
  if (const auto& size = state.problem.question.global_size;
      size && state.runner.too_long_to_show.contains(site))
    return advice_on_long_launch(*size, state.problem.settings.effort);
  if (state.has_left_buffers && !state.has_run)
    return "every launch tried needs a buffer above 2 MiB, so check with smaller sizes" +
           (names.empty() ? "" : "; for a proof, " + ranges);
  for (const fp_models::Choice& choice : model.choices) {
    if (choice.ops.empty() || !data[choice.ops[0]]) continue;
    const ir::Op& op = model.kernel[choice.ops[0]];
    const fp_models::Accuracy& accuracy = choice.envelope.accuracy;
    if (choice.freedom != fp_models::Freedom::sampling && !accuracy.is_unbounded() && accuracy.binding)
      continue;
    const std::string line = line_name(model.kernel, choice.ops[0]);
    if (choice.freedom == fp_models::Freedom::sampling)
      return fmt::format("OpenCL puts no bound on the sampling on {}, so filter in the kernel instead", line);
    if (accuracy.is_unbounded())
      return fmt::format("OpenCL puts no bound on {} on {}, so use a function that has one", op.name, line);
    return fmt::format("fast math leaves the operation on {} without a bound, so build without it", line);
  }
  for (const ValueId id : model.kernel.placed())
    if (all[id] && model.kernel[id].code == ir::Opcode::in_space && model.kernel[id].mask == ir::any_space)
      return fmt::format("no witness passes NULL, so decide the test on {} by a macro for this check",
                         line_name(model.kernel, id));
  if (!names.empty()) return ranges;
  if (const std::vector<std::string> promises = promises_at(state, tolerances, site); !promises.empty())
    return fmt::format("{}", fmt::join(promises, "; "));
  const std::optional<UnknownReason> why = why_beyond_tolerance(state.problem, state.verdicts, site);
  return state.problem.settings.effort == Effort::deep || (why && why->reason != report::Reason::budget)
             ? "narrow the ranges"
             : "narrow the ranges, or try --effort deep";
}

}  // namespace cldrift::checker
