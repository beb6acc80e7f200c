#include "frontend/kernel_builds.h"

#include <algorithm>

#include <fmt/format.h>

#include "frontend/device_kinds.h"
#include "ir/same_code.h"

namespace cldrift::frontend {
namespace {

constexpr std::size_t max_named = 3;

// The uses in one build that the other answers in another way.
std::vector<const MacroUse*> differences(const Build& own, const Build& other) {
  std::vector<const MacroUse*> found;
  for (const MacroUse& use : own.generated.macros.uses)
    if (const MacroUse* same = other.generated.macros.find(use.name);
        same != nullptr && (use.tests_value || use.is_in_code ? use.value != same->value
                                                              : use.value.empty() != same->value.empty()))
      found.push_back(&use);
  return found;
}

std::string label_of(const Build& own, const Build& other) {
  std::vector<std::string> parts;
  for (const MacroUse* use : differences(own, other)) {
    if (parts.size() == max_named) break;
    if (use->value.empty())
      parts.push_back("without " + use->name);
    else if (use->name.starts_with("__has_") || use->name.starts_with("__is_"))
      parts.push_back(
          fmt::format("with {} answers to {}", use->value == " " ? "Clang's" : "other", use->name));
    else
      parts.push_back(other.generated.macros.find(use->name)->value.empty()
                          ? "with " + use->name
                          : fmt::format("with {} = {}", use->name, use->value));
  }
  const std::string& kind = own.options.device.kind;
  if (parts.empty()) return kind.empty() ? "with Clang's own macros" : "on " + kind;
  return fmt::format("{}{}", fmt::join(parts, " and "), kind.empty() ? "" : " (as on " + kind + ")");
}

// Those in the kernel's own functions are the likeliest to matter.
std::vector<ir::Span> parting_places(const Build& usual, const Build& other,
                                     const std::vector<Region>& regions) {
  using Key = std::tuple<std::string_view, unsigned, bool>;
  std::set<Key> taken;
  for (const auto& [span, is_taken] : usual.generated.macros.conditionals)
    taken.emplace(span.file->path, span.point, is_taken);
  std::vector<ir::Span> inside;
  std::vector<ir::Span> outside;
  for (const Conditional& conditional : other.generated.macros.conditionals) {
    const ir::Span& span = conditional.span;
    if (taken.contains({span.file->path, span.point, conditional.is_taken}) ||
        taken.erase({span.file->path, span.point, !conditional.is_taken}) == 0)
      continue;
    const auto holds = [&](const Region& region) { return region.contains(span.file->path, span.line); };
    (std::ranges::any_of(regions, holds) ? inside : outside).push_back(span);
  }
  std::vector<ir::Span> places = inside.empty() ? outside : inside;
  if (places.empty())
    for (const MacroUse* use : differences(other, usual)) places.push_back(use->span);
  places.resize(std::min(places.size(), max_named));
  return places;
}

class Collector {
 public:
  Collector(const std::string& name, const Build& usual, const ir::SourceFile& source)
      : result{usual.lower(usual.index_of(name).value())}, name_(name), usual_(usual), source_(source) {}

  KernelBuilds result;

  void add(const DeviceSurvey::Entry& entry) {
    const Build& build = *entry.build;
    if (&build == &usual_ || entry.is_refused) return;
    if (!build.compiles()) return add_obstacle(build, build.generated.errors.at(0));
    const std::optional<std::size_t> index = build.index_of(name_);
    if (!index) return;  // such a device has no such kernel
    std::variant<ir::Kernel, Error> lowered = build.lower(*index);
    if (const auto* error = std::get_if<Error>(&lowered)) return add_obstacle(build, *error);
    auto& kernel = std::get<ir::Kernel>(lowered);
    if (absorb(kernel, build) || absorb_as_floats(build)) return;
    OtherBuild& other = add_other(build);
    if (entry.is_supposed) {
      other.obstacle = fmt::format(
          "{}, this kernel is other code, and what devices answer there is not known; "
          "state the macro with -D or -U, or pass --forbid device-macros",
          other.labels[1]);
      return;
    }
    other.kernel = std::move(kernel);
    kept_.emplace_back(result.others.size() - 1, &build);
  }

  OtherBuild& add_other(const Build& build) {
    const KernelOutline& outline = usual_.kernels[*usual_.index_of(name_)];
    std::vector<ir::Span> places = parting_places(usual_, build, outline.regions);
    if (places.empty()) places = {facts_in(usual_).span};
    return result.others.emplace_back(OtherBuild{
        build.options.device, {label_of(usual_, build), label_of(build, usual_)}, std::move(places)});
  }

 private:
  const KernelFacts& facts_in(const Build& build) const {
    return build.generated.facts.kernels[*build.index_of(name_)];
  }

  void add_obstacle(const Build& build, const Error& error) {
    std::string why = fmt::format("{}:{}: {}", error.file, error.line, error.message);
    if (!errors_.insert(why).second) return;
    OtherBuild& other = add_other(build);
    other.obstacle = fmt::format("{}, the file does not compile: {}", other.labels[1], why);
  }

  // Whether a build that is kept already covers this one. It then takes on what else this one permits.
  bool absorb(const ir::Kernel& kernel, const Build& build) {
    const auto absorbs = [&](ir::Kernel& kept, const Build& from) {
      if (!ir::covers(kept, kernel) ||
          !std::ranges::equal(facts_in(from).annotations, facts_in(build).annotations, {}, &Annotation::text,
                              &Annotation::text))
        return false;
      kept.says_double &= kernel.says_double;
      kept.has_foreign_pragmas |= kernel.has_foreign_pragmas;
      kept.stores_undefined |= kernel.stores_undefined;
      kept.has_partial_integer_ops |= kernel.has_partial_integer_ops;
      kept.asks_linear_id |= kernel.asks_linear_id;
      return true;
    };
    return absorbs(std::get<ir::Kernel>(result.usual), usual_) ||
           std::ranges::any_of(kept_, [&](const auto& kept) {
             return absorbs(*result.others[kept.first].kernel, *kept.second);
           });
  }

  // Where only the type of the literals differs, the freedom `fp64` covers a device without doubles. Its arms
  // show that, once they are compiled with doubles.
  bool absorb_as_floats(const Build& build) {
    if (build.doubles != Doubles::absent || usual_.doubles == Doubles::absent) return false;
    const Build widened(source_, build.options, Doubles::available);
    const std::optional<std::size_t> index = widened.index_of(name_);
    if (!index) return false;
    const std::variant<ir::Kernel, Error> lowered = widened.lower(*index);
    const auto* kernel = std::get_if<ir::Kernel>(&lowered);
    return kernel != nullptr && !kernel->says_double && absorb(*kernel, widened);
  }

  const std::string& name_;
  const Build& usual_;
  const ir::SourceFile& source_;
  std::vector<std::pair<std::size_t, const Build*>> kept_;  // the others that have a kernel
  std::set<std::string> errors_;
};

}  // namespace

KernelBuilds builds_of(const std::string& kernel, const Build& usual, const DeviceSurvey& survey,
                       const ir::SourceFile& source) {
  Collector collector(kernel, usual, source);
  const auto* lowered = std::get_if<ir::Kernel>(&collector.result.usual);
  if (lowered == nullptr) return std::move(collector.result);
  for (const DeviceSurvey::Entry& entry : survey.entries()) collector.add(entry);
  if (!survey.is_complete)
    collector.result.others.push_back(
        {.places = {survey.first_question().value_or(lowered->spans[lowered->span])},
         .obstacle = "this file tests too many macros of devices to try every combination; state some with "
                     "-D or -U"});
  return std::move(collector.result);
}

}  // namespace cldrift::frontend
