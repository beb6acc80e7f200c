#include "driver/project/discover.h"

#include <set>

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include "driver/inputs/pipelines.h"
#include "driver/project/compilation_database.h"
#include "support/digest.h"

namespace cldrift::driver {
namespace {

namespace fs = std::filesystem;

bool is_opencl(const support::Path& path) {
  const std::string extension = llvm::StringRef(path.extension().c_str()).lower();
  return extension == ".cl" || extension == ".ocl" || extension == ".opencl";
}

class Finder {
 public:
  explicit Finder(Project& project) : project_(project), flags_(project.job.build_folder) {}

  void add_argument(const std::string& path) {
    if (path == "-") {
      if (add_file(project_.job.stdin_path, {.was_named = true, .is_stdin = true}))
        project_.stdin_text = frontend::read_source(path);
    } else if (std::error_code ignored; fs::is_directory(path, ignored)) {
      add_folder(support::Path(path).lexically_normal());
    } else {
      add_file(path, {.was_named = true});
    }
  }

 private:
  // The nearest one in this folder or above.
  std::shared_ptr<const Config> config_in(const support::Path& folder, const support::Path& spelling) {
    if (const auto known = configs_.find(folder); known != configs_.end()) return known->second;
    if (std::error_code ignored; fs::exists(folder / config_name, ignored))
      return configs_[folder] =
                 std::make_shared<Config>(support::spelled_like(folder / config_name, spelling));
    return configs_[folder] =
               folder.has_relative_path() ? config_in(folder.parent_path(), spelling) : nullptr;
  }

  bool add_file(const support::Path& path, Unit unit) {
    const support::Path full = support::full_path(path);
    if (!seen_.insert(full).second) return false;
    unit.path = path;
    unit.config = config_in(full.parent_path(), path);
    if (unit.config && unit.config->excludes(path)) return false;
    unit.database_options = flags_.options_for(path);
    for (const std::string& variant : unit.config ? unit.config->variants_of(path) : Words{""}) {
      unit.variant = variant;
      if (unit.config) unit.sections = unit.config->sections_for(path, variant);
      project_.units.push_back(unit);
    }
    return true;
  }

  // Hidden entries and links to folders are passed over.
  void add_folder(const support::Path& folder) {
    const std::shared_ptr<const Config> config = config_in(support::full_path(folder), folder);
    if (config && support::full_path(config->path).parent_path() == support::full_path(folder))
      project_.whole_configs.push_back(config);
    std::error_code error;
    const std::set<fs::directory_entry> entries(fs::directory_iterator(folder, error), {});
    if (error)
      throw ir::InputError(fmt::format("cannot read the folder {}: {}", folder.string(), error.message()));
    for (const fs::directory_entry& entry : entries) {
      const support::Path path = entry.path().lexically_normal();
      if (path.filename().string().starts_with('.')) continue;
      if (entry.is_directory(error)) {
        if (!entry.is_symlink(error) && !(config && config->excludes(path))) add_folder(path);
        continue;
      }
      project_.files_by_name.emplace(path.filename(), path);
      if (is_opencl(path) && !entry.is_other(error)) add_file(path, {});
    }
  }

  Project& project_;
  CompileFlags flags_;
  std::map<support::Path, std::shared_ptr<const Config>> configs_;
  std::set<support::Path> seen_;
};

// Its effect shows in the resolved build options.
bool is_among_options(const Setting& stated) {
  return stated.scope == Setting::Scope::build && stated.option.empty();
}

// What stands beside a kernel is more particular than what a configuration says of many.
void yield_to(const ir::Request& annotations, ir::Request& request) {
  for (const ir::RangeRequest& own : annotations.ranges)
    std::erase_if(request.ranges,
                  [&](const ir::RangeRequest& range) { return range.name.text() == own.name.text(); });
  // A tolerance for all buffers would replace the annotated ones, so those are stated again.
  for (const ir::ToleranceRequest& own : annotations.tolerances)
    std::erase_if(request.tolerances, [&](const ir::ToleranceRequest& tolerance) {
      return own.buffer.argument.empty() || tolerance.buffer.argument == own.buffer.argument;
    });
  if (!request.tolerances.empty())
    std::ranges::copy(annotations.tolerances, std::back_inserter(request.tolerances));
  if (annotations.local_size) request.local_size.reset();
  if (annotations.global_size) request.global_size.reset();
}

}  // namespace

Statements Unit::statements(const std::string& kernel) const {
  Statements all;
  for (const Section* section : sections)
    if (section->applies_to_kernel(kernel)) std::ranges::copy(section->statements, std::back_inserter(all));
  return all;
}

Project::Project(const Job& asked) : job(asked) {
  resolve({});  // a wrong command line is refused even if there is no file
  Finder finder(*this);
  for (const std::string& path : job.paths) finder.add_argument(path);
  if (!job.shard) return;
  support::Digest common;
  for (const Statement& statement : job.statements) common.add(to_toml(statement));
  common.add(to_toml(job.build_options)).add(to_toml(job.kernels));
  for (const Unit& unit : units) {
    common.add(unit.path).add(unit.variant).add(frontend::look_up(unit.path));
    if (unit.config) common.add(frontend::look_up(unit.config->path));
  }
  digest = common.hex();
  std::vector<Unit> own;
  for (std::size_t i = job.shard->index - 1; i < units.size(); i += job.shard->count)
    own.push_back(std::move(units[i]));
  units = std::move(own);
}

std::string Project::text_of(const Unit& unit) const {
  return unit.is_stdin ? stdin_text : frontend::read_source(unit.path);
}

Resolved Project::resolve(const Unit& unit, const std::string& kernel, const ir::Request& annotations) const {
  Resolved resolved{{.source = {unit.path},
                     .build_options = unit.database_options,
                     .config = unit.config ? unit.config->path : "",
                     .variant = unit.variant,
                     .kernel = kernel}};
  driver::apply(unit.statements(kernel), resolved);
  yield_to(annotations, resolved.task.request);
  driver::apply({{&setting("options"), job.build_options}}, resolved);
  driver::apply(job.statements, resolved);
  return resolved;
}

bool Project::wants(const Unit& unit, const std::string& kernel) const {
  return job.kernels.empty() ? !resolve(unit, kernel).policy.skips
                             : std::ranges::count(job.kernels, kernel) != 0;
}

KernelTask Project::task_for(const Unit& unit, const ir::SourceFile& source, const ir::Kernel& kernel) const {
  KernelTask task = resolve(unit, kernel.name, kernel.annotations).task;
  task.source = source;
  resolve_feeders(task, job);
  return task;
}

std::optional<std::string> Project::folder_with(const std::string& header,
                                                const std::string& includer) const {
  std::optional<std::string> best;
  const auto shared_length = [&](const std::string& folder) {
    return std::ranges::mismatch(folder, includer).in1 - folder.begin();
  };
  for (auto [at, last] = files_by_name.equal_range(support::Path(header).filename()); at != last; ++at) {
    const std::string path = at->second.is_absolute() ? at->second.string() : "./" + at->second.string();
    if (!path.ends_with("/" + header)) continue;
    const std::string folder = support::spelled_like(path.substr(0, path.size() - header.size()), path);
    if (!best || shared_length(folder) > shared_length(*best)) best = folder;
  }
  return best;
}

std::string dump_config(const Project& project) {
  std::string text = fmt::format("version = {}\n", config_version);
  for (const Unit& unit : project.units) {
    const auto add = [&](const std::string& origin, const Words& kernels, const std::string& lines) {
      if (lines.empty()) return;
      text += fmt::format("\n[[override]]  # {}\nfiles = {}\n", origin, to_toml(Words{unit.path}));
      if (!unit.variant.empty()) text += fmt::format("variants = {}\n", to_toml(Words{unit.variant}));
      if (!kernels.empty()) text += fmt::format("kernels = {}\n", to_toml(kernels));
      text += lines;
    };
    const auto lines_of = [](const Statements& statements) {
      std::string lines;
      for (const Statement& statement : statements)
        if (!is_among_options(*statement.setting) && !statement.setting->key.empty())
          lines += to_toml(statement);
      return lines;
    };
    add("all build options", {}, to_toml({&setting("options"), project.resolve(unit).task.build_options}));
    for (const Section* section : unit.sections)
      add(fmt::format("{}:{}", unit.config->path, section->line), section->kernels,
          lines_of(section->statements));
    add("the command line", {}, lines_of(project.job.statements));
  }
  return text;
}

}  // namespace cldrift::driver
