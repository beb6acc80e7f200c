#include "driver/run.h"

#include <fmt/core.h>

#include "driver/gate/gate.h"
#include "driver/project/unused_names.h"

namespace cldrift::driver {
namespace {

void add_advice(const Project& project, Checked& checked) {
  report::File& file = checked.file;
  for (report::Error& error : file.errors)
    if (error.missing == report::Missing::header)
      error.found_in = project.folder_with(error.missing_name, file.path);
  if (file.errors.empty() && checked.outline.kernels.empty() && !checked.outline.is_fragment)
    file.notices.push_back(
        {{file.path, 1, 1}, "this file speaks of kernels, but has none under these build options"});
}

using Visit = std::function<void(const ir::Kernel&, const KernelTask&)>;

Checked visit_unit(const Project& project, const Unit& unit, const Visit& visit) {
  KernelTask task = project.resolve(unit).task;
  Checked checked;
  try {
    task.source.text = project.text_of(unit);
  } catch (const ir::InputError& error) {
    checked.file.errors = {to_report(frontend::error_at(unit.path, 0, error.what()))};
    return checked;
  }
  frontend::Translation translation(task.source, options_of(task));
  checked.outline = unpack_outline(pack(translation));
  if (unit.was_named || !translation.is_fragment) checked.file.errors = checked.outline.errors;
  for (std::size_t i = 0; i < translation.kernels.size(); ++i) {
    if (!project.wants(unit, translation.kernels[i].name)) continue;
    const std::variant<ir::Kernel, frontend::Error> lowered = translation.lower(i);
    if (const auto* kernel = std::get_if<ir::Kernel>(&lowered))
      visit(*kernel, project.task_for(unit, task.source, *kernel));
    else
      checked.file.errors.push_back(to_report(std::get<frontend::Error>(lowered)));
  }
  return checked;
}

}  // namespace

report::Report check(const Job& job) {
  const Project project(job);
  Gate gate(project);
  report::Report report{.build_options = job.build_options, .shard = job.shard};
  if (report.shard) report.shard->run = project.digest;
  std::vector<Checked> all = check_units(project, [&](const std::vector<Checked>& outlined) {
    Unmatched unmatched = find_unmatched(project, outlined);
    if (!report.shard && !unmatched.errors.empty()) throw ir::InputError(unmatched.errors[0]);
    if (report.shard) report.shard->unmatched = std::move(unmatched.errors);
    report.notices = std::move(unmatched.notices);
  });
  for (std::size_t i = 0; i < all.size(); ++i) {
    add_advice(project, all[i]);
    gate.judge(project.units[i], all[i]);
    report.files.push_back(std::move(all[i].file));
  }
  return report;
}

void for_each_kernel(const Job& job, const Visit& visit, Broken broken) {
  const Project project(job);
  std::vector<Checked> all;
  for (const Unit& unit : project.units) {
    std::string errors;
    for (const report::Error& error : all.emplace_back(visit_unit(project, unit, visit)).file.errors)
      errors += "\n" + error.rendered.substr(0, error.rendered.size() - 1);
    if (!errors.empty() && broken == Broken::refused)
      throw ir::InputError(fmt::format("cannot compile {}{}", unit.path, errors));
  }
  if (const Words errors = find_unmatched(project, all).errors; !errors.empty() && !job.shard)
    throw ir::InputError(errors[0]);
}

}  // namespace cldrift::driver
