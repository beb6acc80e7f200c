#include "driver/unused_names.h"

#include <fmt/format.h>

namespace cldrift::driver {
namespace {

// What some kernels are called, and what their arguments are.
struct Seen {
  std::set<std::string> kernels;
  std::set<std::string> arguments;

  void add(const frontend::KernelOutline& kernel) {
    kernels.insert(kernel.name);
    arguments.insert(kernel.arguments.begin(), kernel.arguments.end());
  }
  Words unknown_arguments(const Statements& statements) const {
    Resolved resolved;
    driver::apply(statements, resolved);
    Words unknown;
    for (const ir::Name& name : resolved.task.request.names())
      if (!arguments.contains(name.argument)) unknown.push_back(name.argument);
    return unknown;
  }
};

void check_section(const Config& config, const Section& section, const Seen& seen, Unmatched& unmatched) {
  const report::Place place{config.path, section.line, 1};
  const bool requires_proof =
      std::ranges::count(section.statements, &setting("require"), &Statement::setting) != 0;
  const auto complain = [&](const std::string& message) {
    if (requires_proof)
      unmatched.errors.push_back(fmt::format("{}:{}: {}", place.file, place.line, message));
    else
      unmatched.notices.push_back({place, message});
  };
  for (const std::string& glob : section.kernels)
    if (std::ranges::none_of(seen.kernels, [one = Section{.kernels = {glob}}](const std::string& name) {
          return one.applies_to_kernel(name);
        }))
      complain(fmt::format("'{}' in this section matches no kernel", glob));
  if (seen.kernels.empty() && section.kernels.empty() && &section != config.sections.data())
    complain("this section matches no kernel");
  for (const std::string& name : seen.unknown_arguments(section.statements))
    unmatched.notices.push_back({place, fmt::format("no kernel of this section has an argument '{}'", name)});
}

}  // namespace

Unmatched find_unmatched(const Project& project, const std::vector<Checked>& all) {
  Seen wanted;
  std::map<const Section*, Seen> by_section;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!all[i].file.errors.empty() && all[i].outline.kernels.empty()) return {};
    for (const frontend::KernelOutline& kernel : all[i].outline.kernels) {
      if (project.wants(project.units[i], kernel.name)) wanted.add(kernel);
      for (const Section* section : project.units[i].sections)
        if (section->applies_to_kernel(kernel.name)) by_section[section].add(kernel);
      for (const Section* section : project.units[i].outer_sections)
        if (section->applies_to_kernel(kernel.name) && !project.units[i].inherited_from(*section).empty())
          by_section[section].add(kernel);
    }
  }
  Unmatched unmatched;
  for (const std::string& name : project.job.kernels)
    if (!wanted.kernels.contains(name))
      unmatched.errors.push_back(fmt::format("no kernel is named '{}'", name));
  // Shards see different arguments, and their complaints have to read alike.
  const std::string hint = project.job.shard ? "" : "; ";
  for (const std::string& name : wanted.unknown_arguments(project.job.statements))
    unmatched.errors.push_back(
        fmt::format("no kernel has an argument '{}'{}{}", name, hint,
                    hint.empty() ? "" : suggest(name, {wanted.arguments.begin(), wanted.arguments.end()})));
  for (const std::shared_ptr<const Config>& config : project.whole_configs)
    for (const Section& section : config->sections)
      check_section(*config, section, by_section[&section], unmatched);
  return unmatched;
}

}  // namespace cldrift::driver
