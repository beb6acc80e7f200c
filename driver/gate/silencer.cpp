#include "driver/gate/silencer.h"

namespace cldrift::driver {
namespace {

bool reaches(const frontend::KernelOutline& kernel, const Nolint& nolint) {
  return std::ranges::any_of(kernel.regions, [&](const frontend::Region& region) {
    return region.contains(nolint.place.file, nolint.line);
  });
}

}  // namespace

const ir::SourceFile& Silencer::source_at(const Unit& unit, const std::string& path) {
  const auto [entry, is_new] = sources_.try_emplace(path, ir::SourceFile{path});
  try {
    if (is_new) entry->second.text = path == unit.path ? project_.text_of(unit) : frontend::read_source(path);
  } catch (const ir::InputError&) {  // NOLINT(bugprone-empty-catch): then it silences nothing
  }
  return entry->second;
}

const std::vector<Nolint>& Silencer::nolints_in(const Unit& unit, const std::string& path) {
  const auto [entry, is_new] = nolints_.try_emplace(path);
  if (is_new) entry->second = find_nolints(source_at(unit, path));
  return entry->second;
}

bool Silencer::silences(const Unit& unit, const report::Finding& finding,
                        const report::Occurrence& occurrence) {
  bool is_silenced = false;
  const auto try_at = [&](const report::Place& place) {
    for (const Nolint& nolint : nolints_in(unit, place.file)) {
      if (nolint.line != place.line || !nolint.covers(occurrence.check)) continue;
      is_silenced = true;
      used_.insert(&nolint);
    }
  };
  try_at(occurrence.place);
  if (const auto& own = occurrence.own_places ? occurrence.own_places : finding.own_places) {
    std::ranges::for_each(*own, try_at);
    return is_silenced;
  }
  for (const report::Cause& cause : finding.causes) try_at(cause.place);
  for (const report::Note& note : finding.notes) {
    const auto is_here = [&](const report::Occurrence& other) { return is_at(other.place, note.place); };
    if (!is_here(finding) && std::ranges::none_of(finding.repeats, is_here)) try_at(note.place);
  }
  return is_silenced;
}

// A comment is listed as unused only if every kernel that could have used it was searched in earnest.
void Silencer::list_nolints(const Unit& unit, Checked& checked) {
  const std::vector<frontend::KernelOutline>& outlines = checked.outline.kernels;
  const auto is_searched = [&](const frontend::KernelOutline& outline) {
    const auto kernel = std::ranges::find(checked.file.kernels, outline.name, &report::Kernel::name);
    return kernel != checked.file.kernels.end() &&
           (kernel->undecided.empty() ||
            project_.resolve(unit, outline.name).task.settings.effort != checker::Effort::quick);
  };
  std::set<std::string> paths;
  for (const frontend::KernelOutline& outline : outlines)
    for (const frontend::Region& region : outline.regions) paths.insert(region.file);
  for (const std::string& path : paths) {
    for (const Nolint& nolint : nolints_in(unit, path)) {
      const auto is_reached = [&](const frontend::KernelOutline& outline) {
        return reaches(outline, nolint);
      };
      const bool is_settled = std::ranges::any_of(outlines, is_reached) &&
                              std::ranges::all_of(outlines, [&](const auto& outline) {
                                return !is_reached(outline) || is_searched(outline);
                              });
      if (nolint.is_for_cldrift() && (is_settled || used_.contains(&nolint)))
        checked.file.suppressions.push_back({nolint.place, nolint.glob, used_.contains(&nolint)});
    }
  }
  used_.clear();
}

}  // namespace cldrift::driver
