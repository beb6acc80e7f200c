#include "checker/search/build_search.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "checker/diagnose/source_names.h"
#include "checker/search/cross_build.h"
#include "ir/same_code.h"

namespace cldrift::checker {
namespace {

constexpr Real smallest_jump = 1e-3L;
constexpr unsigned launches_for_scale = 16;
constexpr unsigned small_rounds = 12;

// It sees the places that `own` stores to.
class BuildSearch {
 public:
  BuildSearch(const DeviceBuild& own, const DeviceBuild& other, const Settings& settings)
      : own_(own), other_(other), problem_(own.model, own.question, settings), verdicts_(problem_) {}

  // The first gap that matters, or else the first of all.
  std::optional<Shown> run() {
    Random random{12};
    for (unsigned round = 0; round < launches_for_scale; ++round) {
      const Sample sample = draw_sample(state_.subject, random, 2 * round + 1);
      state_.runner.run_first(state_.runner.ieee(), sample, state_.runner.focus_of(sample));
      state_.scales.learn(state_.runner.machine(0));
    }
    const std::uint64_t steps = state_.runner.spent + problem_.budget.search_steps / 2;
    const unsigned rounds = 4 * problem_.budget.fewest_samples;
    for (unsigned round = 0; round < rounds && state_.runner.spent < steps && !is_grave(); ++round)
      attempt(draw_sample(state_.subject, random, round), best_ ? Severity::medium : Severity::low);
    // The first rounds have the smallest launches.
    for (unsigned round = 0; best_ && items_ > 1 && round < rounds && state_.runner.spent < 2 * steps;
         ++round) {
      Sample sample = draw_sample(state_.subject, random, round % small_rounds);
      sample.setting = random.bits();
      if (sample.shape.items() < items_) attempt(sample, best_->finding.severity);
    }
    return std::move(best_);
  }

 private:
  bool is_grave() const { return best_ && best_->finding.severity != Severity::low; }

  void attempt(const Sample& sample, Severity least) {
    const bool is_ordinary = sample.style != Style::extreme && sample.style != Style::spread;
    if (best_ && !is_ordinary) return;
    const Contrast contrast{.sides = {{{&own_.model, sample.shape, {}, own_.label},
                                       {&other_.model, sample.shape, {}, other_.label}}},
                            .counts = [&](const Gap& gap) { return least == Severity::low || matters(gap); },
                            .counts_nonfinite = true};
    std::optional<Shown> shown = show(state_, contrast, sample);
    if (!shown) return;
    shown->finding.is_ordinary = is_ordinary;
    shown->finding.severity = is_ordinary && matters(shown->gap) ? Severity::medium : Severity::low;
    best_ = std::move(shown);
    items_ = sample.shape.items();
  }

  bool matters(const Gap& gap) const {
    return !ir::is_float(gap.scalar.type) || gap.is_nonfinite_flip() ||
           !own_.question.tolerances(gap.place.object).empty() || state_.scales.relative(gap) > smallest_jump;
  }

  const DeviceBuild& own_;
  const DeviceBuild& other_;
  const Problem problem_;
  Verdicts verdicts_;
  SearchState state_{problem_, verdicts_};
  std::optional<Shown> best_;
  std::uint64_t items_ = 0;  // in its launch
};

bool has_results_of(const ir::Kernel& kernel, const ir::Kernel& other) {
  for (const ir::ObjectId id : other.objects.ids())
    if (other.objects[id].is_result() && (ir::index_of(id) >= kernel.objects.size() ||
                                          !ir::same_object(kernel.objects[id], other.objects[id])))
      return false;
  return true;
}

bool state_the_same(const ir::Question& a, const ir::Question& b, const ir::Kernel& kernel) {
  const auto counts = [](const ir::Question& question) {
    return std::tuple(question.constraints.size(), question.launch_relations.size(),
                      question.element_relations.size(), question.nonfinite_inputs);
  };
  for (const ir::ObjectId id : kernel.objects.ids())
    if (kernel.objects[id].is_argument() &&
        (a.shape(id) != b.shape(id) || a.tolerances(id).size() != b.tolerances(id).size()))
      return false;
  return a.ranges_in_force() == b.ranges_in_force() && counts(a) == counts(b);
}

}  // namespace

std::string why_incomparable(const DeviceBuild& first, const DeviceBuild& second) {
  const ir::Kernel& a = first.model.kernel;
  const ir::Kernel& b = second.model.kernel;
  if (!ir::same_arguments(a, b)) return "takes other arguments";
  if (!has_results_of(a, b) || !has_results_of(b, a)) return "has other results";
  if (first.question.local_size != second.question.local_size ||
      first.question.global_size != second.question.global_size)
    return "needs another launch";
  return state_the_same(first.question, second.question, a) ? "" : "has other annotations";
}

std::optional<BuildGap> search_builds(const std::array<DeviceBuild, 2>& builds,
                                      const std::vector<ir::Span>& conditionals, const Settings& settings) {
  std::size_t own = 1;
  std::optional<Shown> shown = BuildSearch(builds[1], builds[0], settings).run();
  if (!shown || shown->finding.severity == Severity::low) {
    std::optional<Shown> reverse = BuildSearch(builds[0], builds[1], settings).run();
    if (reverse && (!shown || reverse->finding.severity > shown->finding.severity)) {
      shown = std::move(reverse);
      own = 0;
    }
  }
  if (!shown) return std::nullopt;
  const ir::Kernel& kernel = builds.at(own).model.kernel;
  const std::string freedom(name_of(fp_models::Freedom::device_macros));
  const Gap& gap = shown->gap;
  report::Finding& finding = shown->finding;
  finding.check = gap.is_nonfinite_flip() ? report::Check::nonfinite_flip : report::Check::result_drift;
  finding.message = "this result depends on the macros that the device defines";
  anchor(finding, kernel, gap.store, std::move(shown->note));
  finding.id += " " + freedom;
  finding.id = fmt::format("{:08x}", XXH3_64bits(finding.id.data(), finding.id.size()) >> 32);
  for (const ir::Span& span : conditionals)
    finding.causes.push_back(
        {freedom, report::place_of(span), "test", "answered otherwise by another device"});
  for (std::size_t run = 0; run < 2; ++run)
    finding.witness.runs[run].choices.push_back(
        fmt::format("{}: built {}", freedom, builds.at(run == 0 ? own : 1 - own).label));
  const Real width = gap.is_nonfinite_flip() ? ir::infinity : std::fabs(gap.value(0) - gap.value(1));
  return BuildGap{std::move(finding), own, kernel.objects[gap.place.object].name,
                  ir::as_double(ir::round_to(ir::Type::f64, width, ir::Rounding::down))};
}

}  // namespace cldrift::checker
