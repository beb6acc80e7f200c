#include "driver/fix/meaning.h"

#include <algorithm>

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include "checker/search/equivalence.h"
#include "frontend/math_copies.h"
#include "ir/print.h"
#include "repair/math_block.h"

namespace cldrift::driver {
namespace {

constexpr std::size_t units_kept = 16;

bool is_in_directive(llvm::StringRef text, unsigned offset) {
  for (llvm::StringRef before = text.take_front(offset);;) {
    const std::size_t start = before.find_last_of("\r\n") + 1;
    const bool starts_directive = before.substr(start).ltrim().starts_with('#');
    before = before.take_front(start).rtrim("\r\n");
    if (starts_directive || !before.ends_with('\\')) return starts_directive;
  }
}

bool computes_alike(const ir::Kernel& kernel, const std::optional<ir::Kernel>& after, const KernelTask& task,
                    const repair::Plan& plan) {
  const auto text_of = [](const ir::Kernel& each) { return ir::print(each, [](ir::ValueId) { return ""; }); };
  if (!after) return false;
  if (text_of(*after) == text_of(kernel)) return true;
  using checker::Scrutiny;
  const Scrutiny usual = task.settings.effort == checker::Effort::quick ? Scrutiny::brief : Scrutiny::full;
  try {
    const fp_models::Model before = fp_models::mark(kernel, {});
    return checker::computes_alike(
        before, fp_models::mark(*after, {}), ir::Question(before.kernel, task.request),
        std::ranges::any_of(plan.steps, &repair::Step::clamps) ? Scrutiny::strict : usual);
  } catch (const ir::InputError&) {  // what is stated of it is wrong, so there is no launch to compare
    return false;
  }
}

}  // namespace

void MeaningGuard::remember(std::shared_ptr<CompiledUnit> compiled) {
  std::erase(compiled_, compiled);
  if (compiled_.size() == units_kept) compiled_.erase(compiled_.begin());
  compiled_.push_back(std::move(compiled));
}

std::shared_ptr<CompiledUnit> MeaningGuard::compiled(const Unit& unit) {
  const auto held = std::ranges::find_if(compiled_, [&](const std::shared_ptr<CompiledUnit>& each) {
    return each->unit.path == unit.path && each->unit.variant == unit.variant;
  });
  remember(held != compiled_.end() ? *held : std::make_shared<CompiledUnit>(unit, project_.task_for(unit)));
  return compiled_.back();
}

std::vector<MeaningGuard::Edit> MeaningGuard::edits_to_hold(const repair::Files& files,
                                                            const repair::Plan& plan) {
  std::vector<Edit> edits;
  for (const repair::Step& step : plan.steps) {
    if (!step.rewrite || step.keeps_arithmetic || !files.contains(step.rewrite->text.file)) continue;
    const repair::Stretch& text = step.rewrite->text;
    const ir::SourceFile& file = files.at(text.file);
    edits.push_back({&step, is_in_directive(file.text, text.begin)
                                ? std::nullopt
                                : std::optional(repair::place_at(file, text.begin).line)});
  }
  return edits;
}

std::size_t MeaningGuard::kernels_edited(const Unit& unit, const repair::Files& files,
                                         const repair::Plan& plan) {
  const std::vector<Edit> edits = edits_to_hold(files, plan);
  return std::ranges::count_if(
      compiled(unit)->translation.kernels,
      [&](const frontend::KernelOutline& kernel) { return !steps_within(kernel, edits).steps.empty(); });
}

std::optional<std::string> MeaningGuard::first_changed(const repair::Files& files, const repair::Plan& plan,
                                                       const Asker* asker) {
  for (const repair::Step* step : plan.edits())
    if (const auto file = files.find(step->rewrite->text.file);
        file != files.end() && asker != nullptr && asker->builds != nullptr)
      asker->builds->readers[file->second.path] = builds_that_read(file->second.path);
  if (std::optional<std::string> file = hides_edited_math(files, plan)) return file;
  const std::vector<Edit> edits = edits_to_hold(files, plan);
  std::set<const Unit*> units;
  for (const Edit& edit : edits)
    for (const Unit* unit : units_that_read(edit.step->rewrite->text.file)) units.insert(unit);
  for (const Unit* unit : units) {
    std::shared_ptr<CompiledUnit> sharer;
    try {
      sharer = compiled(*unit);
    } catch (const ir::InputError&) {  // then it computes nothing
      continue;
    }
    if (asker != nullptr && asker->builds != nullptr) note_reliance(*asker, *sharer, edits);
    const std::vector<frontend::KernelOutline>& kernels = sharer->translation.kernels;
    for (std::size_t index = 0; index < kernels.size(); ++index)
      if (const repair::Plan own = steps_within(kernels[index], edits);
          !own.steps.empty() && !keeps_meaning(*sharer, index, files, own))
        return fmt::format("'{}' in {}{}", kernels[index].name, unit->file(),
                           unit->build().empty() ? "" : " (" + unit->build() + ")");
  }
  return std::nullopt;
}

const std::set<const math::Section*>& MeaningGuard::edited_math_of(const Unit& unit) {
  const auto [entry, is_new] = edited_math_.try_emplace(&unit);
  if (!is_new) return entry->second;
  try {
    for (const std::string& header : project_.includes_of(unit).files)
      entry->second.merge(repair::edited_sections_in(frontend::read_source(header)));
    entry->second.merge(repair::edited_sections_in(project_.text_of(unit)));
    if (!project_.includes_of(unit).is_whole)
      for (const auto& [path, found] : compiled(unit)->translation.lookups)
        if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored))
          entry->second.merge(repair::edited_sections_in(frontend::read_source(path)));
  } catch (const ir::InputError&) {  // NOLINT(bugprone-empty-catch): then it computes nothing
  }
  return entry->second;
}

// Of two copies of a section, the compiler takes only the first.
std::optional<std::string> MeaningGuard::hides_edited_math(const repair::Files& files,
                                                           const repair::Plan& plan) {
  std::set<std::string> identities;
  for (const repair::Step* step : plan.edits())
    if (files.contains(step->rewrite->text.file)) identities.insert(step->rewrite->text.file);
  for (const std::string& identity : identities)
    for (const Unit* unit : units_that_read(identity)) {
      const std::set<const math::Section*>& edited = edited_math_of(*unit);
      if (edited.empty()) continue;
      const auto fresh_copies = [&](const repair::Files& all) {
        const llvm::StringRef text = all.at(identity).text;
        return text.count(fmt::format("#include \"{}\"", math::header_name)) +
               std::ranges::count_if(frontend::math_copies_in(text), [&](const frontend::MathCopy& copy) {
                 return !copy.is_altered && edited.contains(copy.section);
               });
      };
      if (fresh_copies(repair::Draft(files, plan).files) > fresh_copies(files))
        return "an edited portable function in " + unit->file();
    }
  return std::nullopt;
}

bool MeaningGuard::options_keep_meaning(const Unit& unit, const repair::Plan& plan, OtherBuilds* builds) {
  const Words given = project_.resolve(unit).task.build_options;
  repair::Plan options;
  std::ranges::copy_if(plan.steps, std::back_inserter(options.steps),
                       [](const repair::Step& step) { return !step.rewrite; });
  if (defines_same_macros(frontend::parse_build_options(given).math,
                          frontend::parse_build_options(options.options_from(given)).math))
    return true;
  const std::shared_ptr<CompiledUnit> own = compiled(unit);
  if (builds != nullptr) builds->add(unit.path, own->translation.lookups);
  for (std::size_t index = 0; index < own->translation.kernels.size(); ++index)
    if (!keeps_meaning(*own, index, {}, options)) return false;
  return true;
}

Words MeaningGuard::builds_that_read(const std::string& path) {
  Words names;
  for (const Unit* unit : units_that_read(identity_of(path)))
    names.push_back(unit->path + " " + unit->variant);
  return names;
}

std::vector<const Unit*> MeaningGuard::units_that_read(const std::string& identity) {
  const auto [entry, is_new] = readers_.try_emplace(identity);
  if (!is_new) return entry->second;
  for (const Unit& unit : project_.all_units)
    if (const Includes& includes = project_.includes_of(unit);
        identity_of(unit.path) == identity || includes.files.contains(identity) || !includes.is_whole)
      entry->second.push_back(&unit);
  return entry->second;
}

const std::string& MeaningGuard::identity_of(const std::string& path) {
  const auto [entry, is_new] = identities_.try_emplace(path);
  if (is_new) entry->second = frontend::identity_of(path);
  return entry->second;
}

bool MeaningGuard::holds(const frontend::Region& region, const Edit& edit) {
  return !edit.line || region.file.empty() ||
         (region.contains(region.file, *edit.line) &&
          identity_of(region.file) == edit.step->rewrite->text.file);
}

// In the asker's own build, an edit inside a function rests only on the kernels that have that function.
void MeaningGuard::note_reliance(const Asker& asker, const CompiledUnit& sharer,
                                 const std::vector<Edit>& edits) {
  OtherBuilds& builds = *asker.builds;
  if (sharer.unit.path != asker.unit.path || sharer.unit.variant != asker.unit.variant || sharer.unit.program)
    return builds.add(sharer.unit.path, sharer.translation.lookups);
  builds.lookups.insert(sharer.translation.lookups.begin(), sharer.translation.lookups.end());
  for (const Edit& edit : edits) {
    bool is_placed = false;
    for (const frontend::KernelOutline& kernel : sharer.translation.kernels)
      for (const frontend::Region& region : kernel.regions) {
        if (!edit.line || region.file.empty() || !holds(region, edit)) continue;
        is_placed = true;
        if (std::ranges::count(builds.edited, region) == 0) builds.edited.push_back(region);
      }
    if (!is_placed) builds.sources.insert(sharer.unit.path);
  }
}

repair::Plan MeaningGuard::steps_within(const frontend::KernelOutline& kernel,
                                        const std::vector<Edit>& edits) {
  repair::Plan plan;
  for (const Edit& edit : edits)
    if (std::ranges::any_of(kernel.regions,
                            [&](const frontend::Region& region) { return holds(region, edit); }))
      plan.steps.push_back(*edit.step);
  return plan;
}

bool MeaningGuard::keeps_meaning(CompiledUnit& compiled, std::size_t index, const repair::Files& files,
                                 const repair::Plan& plan) {
  std::string key = fmt::format("{}\n{}\n{}", compiled.unit.path, compiled.unit.variant, index);
  for (const repair::Step& step : plan.steps)
    key += step.rewrite
               ? fmt::format("\n{} {} {}", step.rewrite->text.file, step.rewrite->text.begin, step.message)
               : fmt::format("\n{} {}", fmt::join(step.add_options, " "), fmt::join(step.drop_options, " "));
  const auto [answer, is_new] = answers_.try_emplace(std::move(key), true);
  if (!is_new) return answer->second;
  const auto lowered = compiled.translation.lower(index);
  const auto* kernel = std::get_if<ir::Kernel>(&lowered);
  if (kernel == nullptr) return true;
  KernelTask task = project_.resolve(compiled.unit, kernel->name, kernel->annotations).task;
  task.source = compiled.task.source;
  const KernelExcerpt::Edited after = KernelExcerpt({compiled, index, *kernel, task}).edit(files, plan);
  answer->second = computes_alike(*kernel, after.kernel, task, plan);
  // The text that a step has edited may stand for other types in other devices' builds.
  const std::vector<frontend::Device> devices = compiled.translation.devices_of(index);
  for (const frontend::Device& device : std::span(devices).subspan(1))
    if (const std::optional<ir::Kernel> before =
            answer->second ? compiled.translation.lower_for(device, kernel->name) : std::nullopt)
      answer->second =
          computes_alike(*before, after.task.translation->lower_for(device, kernel->name), task, plan);
  return answer->second;
}

}  // namespace cldrift::driver
