#include "driver/fix/validate.h"

#include <algorithm>

#include <fmt/format.h>

#include "driver/fix/edited_build.h"
#include "driver/inputs/device_builds.h"
#include "driver/project/host_places.h"

namespace cldrift::driver {
namespace {

using ir::ValueId;
using repair::Point;

constexpr std::size_t builds_kept = 4;

}  // namespace

FixValidator::FixValidator(const UnitKernel& of, MeaningGuard& guard)
    : unit_(of.compiled.unit), kernel_(of.kernel), task_(of.task), guard_(guard), excerpt_(of) {}
FixValidator::~FixValidator() = default;

const repair::Syntax& FixValidator::syntax() {
  if (syntax_) return *syntax_;
  frontend::BuildOptions options = options_of(excerpt_.task());
  const frontend::Translation& translation = *excerpt_.task().translation;
  options.device = translation.devices_of(translation.index_of(kernel_.name).value()).at(0);
  return syntax_.emplace(frontend::read_syntax(excerpt_.task().source, options));
}

// A plan that only changes options costs no parse.
const repair::Files& FixValidator::files_for(const repair::Plan& plan) {
  static const repair::Files none;
  const auto edits = [](const repair::Step& step) { return step.rewrite.has_value(); };
  return std::ranges::any_of(plan.steps, edits) ? syntax().files : none;
}

report::Place FixValidator::place_of(const Point& point) {
  const auto file = syntax().files.find(point.file);
  return file != syntax().files.end() ? repair::place_at(file->second, point.offset)
                                      : report::place_of(kernel_.spans[kernel_.span]);
}

report::Place FixValidator::unedited(const report::Place& place, const repair::Plan& plan) {
  return place_of(build(plan)->point_at(place).value_or(Point{}));
}

report::Fix FixValidator::describe(const repair::Plan& plan) {
  return repair::describe(files_for(plan), task_.build_options, plan);
}

FixValidator::Build* FixValidator::build(const repair::Plan& plan) {
  std::string key = fmt::format("{}", fmt::join(plan.options_from(task_.build_options), " "));
  for (const repair::Step& step : plan.steps)
    if (step.rewrite)
      key += fmt::format("\n{} {} {}", step.rewrite->text.file, step.rewrite->text.begin, step.message);
  if (const auto held = std::ranges::find(builds_, key, [](const auto& entry) { return entry.first; });
      held != builds_.end()) {
    std::rotate(held, held + 1, builds_.end());
    return builds_.back().second.get();
  }
  ++builds_made_;
  auto [draft, task, kernel] = excerpt_.edit(files_for(plan), plan);
  if (builds_.size() == builds_kept) builds_.erase(builds_.begin());
  std::unique_ptr<Build> built;
  if (kernel) {
    built = std::make_unique<Build>(draft, *kernel, task);
    // An excerpt is cut only from a file that all devices build alike.
    for (frontend::OtherBuild& other : task.translation->is_of(task.source, options_of(task))
                                           ? other_builds_of(*kernel, task)
                                           : std::vector<frontend::OtherBuild>()) {
      built->has_unknown_build |= !other.kernel;
      if (other.kernel)
        built->others.push_back(std::make_unique<Build>(draft, std::move(*other.kernel), task));
    }
  }
  return builds_.emplace_back(std::move(key), std::move(built)).second.get();
}

Fault FixValidator::fault_of(const report::Finding& finding, const repair::Plan& plan) {
  return build(plan)->fault_of(finding);
}

Validation FixValidator::validate(const repair::Plan& plan, const Fault& fault,
                                  std::optional<checker::Effort> effort) {
  const Build* built = build(plan);
  return built != nullptr ? built->validate_everywhere(fault, effort) : Validation{};
}

Validation FixValidator::survey(const repair::Plan& plan) {
  const Build* built = build(plan);
  return built != nullptr ? built->survey() : Validation{};
}

FixValidator::Race FixValidator::race_at(const repair::Plan& plan, const Fault& fault) {
  return build(plan)->race_at(fault);
}

bool FixValidator::removes_race(const repair::Plan& plan, const repair::Plan& before, const Fault& fault,
                                const report::Witness& witness) {
  const Build* built = build(plan);
  const std::optional<checker::Disorder> now =
      built != nullptr && !built->still_races(fault, witness) ? built->disorder() : std::nullopt;
  if (!now) return false;
  const std::vector<ValueId> accesses = built->accesses_of(fault);
  return !accesses.empty() && std::ranges::find_first_of(accesses, now->racing) == accesses.end() &&
         (now->divergences == 0 ||
          now->divergences <= build(before)->disorder().value_or(checker::Disorder{}).divergences);
}

bool FixValidator::edits_more_kernels_than(std::size_t count, const repair::Plan& plan) {
  if (guard_.kernels_edited(unit_, files_for(plan), plan) <= count) return false;
  if (task_.other_builds) task_.other_builds->sources.insert(unit_.path);
  return true;
}

bool FixValidator::keeps_meaning(const repair::Plan& plan) {
  if (task_.program && !host_edits(*task_.program, repair::Draft(files_for(plan), own_part(plan)).edits))
    return false;
  const MeaningGuard::Asker asker{unit_, task_.other_builds.get()};
  return !guard_.first_changed(files_for(plan), plan, &asker) &&
         guard_.options_keep_meaning(unit_, plan, task_.other_builds.get());
}

std::optional<report::Kernel> FixValidator::check(const repair::Plan& plan) {
  const Build* built = build(plan);
  if (built == nullptr) return std::nullopt;
  return driver::check(built->unmarked, built->task);
}

}  // namespace cldrift::driver
