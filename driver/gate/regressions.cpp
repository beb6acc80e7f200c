#include "driver/gate/regressions.h"

#include <algorithm>

#include <fmt/core.h>

#include "fp_models/freedom.h"
#include "frontend/options.h"

namespace cldrift::driver {
namespace {

using fp_models::Freedom;
using Words = std::vector<std::string>;

// A gap is measured on random inputs, so less than this, or fewer inputs, could be chance.
constexpr double max_growth = 100;
constexpr unsigned fewest_gaps = 8;

bool has(const Words& words, std::string_view word) { return std::ranges::count(words, word) != 0; }

// Writing `native_divide` as a quotient, or `length` as a root, trades one freedom for a narrower one.
bool replaces_a_wider(const std::string& freedom, const Words& now, const Words& before) {
  constexpr std::array widening{Freedom::contraction, Freedom::division, Freedom::builtin, Freedom::native};
  const auto* own = std::ranges::find(widening, freedom, [](Freedom each) { return name_of(each); });
  return std::any_of(own, widening.end(),
                     [&](Freedom wider) { return has(before, name_of(wider)) && !has(now, name_of(wider)); });
}

std::optional<std::string> new_freedom(const Words& now, const Words& before) {
  for (const std::string& freedom : now)
    if (!has(before, freedom) && !replaces_a_wider(freedom, now, before)) return freedom;
  return std::nullopt;
}

// By its name; or, if results have only been renamed, by its place among those.
const report::Output* former_self(const report::Output& output, const Baseline::Entry& now,
                                  const Baseline::Entry& before) {
  const auto same = std::ranges::find(before.outputs, output.name, &report::Output::name);
  if (same != before.outputs.end()) return &*same;
  const auto unmatched = [](const Baseline::Entry& own, const Baseline::Entry& other) {
    std::vector<const report::Output*> left;
    for (const report::Output& each : own.outputs)
      if (std::ranges::count(other.outputs, each.name, &report::Output::name) == 0) left.push_back(&each);
    return left;
  };
  const std::vector<const report::Output*> added = unmatched(now, before);
  const std::vector<const report::Output*> gone = unmatched(before, now);
  return added.size() == gone.size() ? gone[std::ranges::find(added, &output) - added.begin()] : nullptr;
}

// What the options permit, with all that they imply (API specification, "Optimization Options").
std::array<bool, 6> permitted_by(const Words& options) {
  const ir::MathOptions math = frontend::parse_build_options(options).math;
  const bool unsafe = math.unsafe_math || math.fast_relaxed_math;
  return {unsafe,
          math.finite_math || math.fast_relaxed_math,
          math.mad_enable || unsafe,
          math.no_signed_zeros || unsafe,
          math.denorms_are_zero || unsafe,
          !math.correctly_rounded || unsafe};
}

bool permits_more(const Words& options, const Words& before) {
  return !std::ranges::equal(permitted_by(options), permitted_by(before), std::less_equal());
}

}  // namespace

std::optional<std::string> regression(const report::Occurrence& now, const report::Occurrence& before) {
  if (now.severity > before.severity)
    return fmt::format("the baseline has this as {}", name_of(before.severity));
  if (before.traits.fingerprint.empty()) return std::nullopt;
  if (!now.traits.ending.empty() && before.traits.ending.empty())
    return fmt::format("one run now ends in '{}', and none does in the baseline", now.traits.ending);
  if (const std::optional<std::string> freedom = new_freedom(now.traits.freedoms, before.traits.freedoms))
    return fmt::format("the freedom '{}' reaches this now, and does not in the baseline", *freedom);
  if (before.traits.usual_gap > 0 && now.traits.gaps_seen >= fewest_gaps &&
      now.traits.usual_gap > max_growth * before.traits.usual_gap)
    return fmt::format("its usual gap is {:.2g}, and the baseline has {:.2g}", now.traits.usual_gap,
                       before.traits.usual_gap);
  return std::nullopt;
}

std::optional<std::string> regression(const Baseline::Entry& now, const Baseline::Entry& before) {
  if (!before.is_detailed()) return std::nullopt;
  if (now.is_unsupported && !before.is_unsupported)
    return fmt::format(
        "'{}' has something that is not modelled, which the baseline lacks and which can hide findings",
        now.kernel);
  const report::Conditional best = now.conditional.value_or(report::Conditional{now.control, now.results});
  const bool is_proved = best.control == report::Control::stable && best.results < report::Results::differ;
  if (is_proved || !permits_more(now.options, before.options)) return std::nullopt;
  for (const std::string& option : now.options) {
    Words added = before.options;
    added.push_back(option);
    if (permits_more(added, before.options))
      return fmt::format("'{}' is built with {}, which permits more than the baseline's options", now.kernel,
                         option);
  }
  return fmt::format("'{}' is built without the correctly rounded division that the baseline has",
                     now.kernel);
}

Words new_races(const Baseline::Entry& now, const Baseline::Entry& before) {
  if (!now.open_races || !before.open_races ||
      (now.fingerprint == before.fingerprint && now.open_races->size() <= before.open_races->size()))
    return {};
  Words added;
  Words renamed = *before.open_races;
  for (const std::string& object : *now.open_races) {
    if (const auto known = std::ranges::find(renamed, object); known != renamed.end())
      renamed.erase(known);
    else
      added.push_back(object);
  }
  std::erase_if(renamed, [&](const std::string& object) {
    return std::ranges::count(now.outputs, object, &report::Output::name) != 0;
  });
  if (added.size() <= renamed.size()) return {};
  added.erase(std::ranges::unique(added).begin(), added.end());
  return added;
}

Words new_conditions(const Baseline::Entry& now, const Baseline::Entry& before) {
  Words added = now.conditional.value_or(report::Conditional{}).conditions;
  const Words accepted = before.conditional.value_or(report::Conditional{}).conditions;
  if (now.fingerprint == before.fingerprint && added.size() <= accepted.size()) return {};
  std::erase_if(added, [&](const std::string& condition) { return has(accepted, condition); });
  return added;
}

std::optional<std::string> regression_of_results(const Baseline::Entry& now, const Baseline::Entry& before) {
  if (now.results != report::Results::differ || now.fingerprint == before.fingerprint) return std::nullopt;
  for (const report::Output& output : now.outputs) {
    const report::Output* former = former_self(output, now, before);
    if (former == nullptr) continue;
    if (const std::optional<std::string> freedom = new_freedom(output.freedoms, former->freedoms))
      return fmt::format("the freedom '{}' reaches '{}' of '{}' now, and does not in the baseline", *freedom,
                         output.name, now.kernel);
    if (output.witnessed_gap > std::max(former->proved_gap, max_growth * former->witnessed_gap))
      return fmt::format(
          "the gap in '{}' of '{}' reaches {:.2g}, and the baseline has a proof of at most {:.2g}",
          output.name, now.kernel, output.witnessed_gap, former->proved_gap);
  }
  return std::nullopt;
}

}  // namespace cldrift::driver
