// From the paths of a job to the builds that it covers, each with its settings.
#pragma once

#include <map>
#include <memory>

#include "driver/job.h"
#include "driver/project/config.h"

namespace cldrift::driver {

// One build of one file, or of one program in the strings of a host.
struct Unit {
  std::string path;  // of the text that is compiled
  std::string variant;
  bool was_named = false;  // and not just found in a folder
  bool is_stdin = false;
  std::shared_ptr<const Config> config;
  std::vector<const Section*> sections;        // those that apply to this file and variant
  std::vector<const Section*> outer_sections;  // likewise, of the files further up, the outermost first
  Words database_options;
  std::shared_ptr<const frontend::embedded::Program> program;

  // As reports, settings and baselines name them.
  const std::string& file() const { return program ? program->host->file.path : path; }
  std::string build() const { return frontend::embedded::build_name(variant, program.get()); }
  // Whether only the running host knows its text.
  bool is_template() const;
  // What an outer section says that holds here: the gate.
  Statements inherited_from(const Section& outer) const;
  // What the configuration says of a kernel.
  Statements statements(const std::string& kernel) const;
};

// The files that a unit may read, in any arm of its conditionals, by identity.
struct Includes {
  std::set<std::string> files;
  bool is_whole = true;  // otherwise one was not found, or a macro names one
};

struct Project {
  // Throws ir::InputError.
  explicit Project(const Job& asked);

  // Empty for a template. Throws ir::InputError.
  std::string text_of(const Unit& unit) const;
  // Without the source. From the weakest to the strongest, these speak: the compilation database,
  // cldrift.toml, the kernel's annotations and the command line.
  Resolved resolve(const Unit& unit, const std::string& kernel = "",
                   const ir::Request& annotations = {}) const;
  // A kernel that the command line names is checked even if the configuration skips it.
  bool wants(const Unit& unit, const std::string& kernel) const;
  // For the whole file, with its source. Throws ir::InputError.
  KernelTask task_for(const Unit& unit) const;
  KernelTask task_for(const Unit& unit, const KernelTask& of_file, const ir::Kernel& kernel) const;
  const Includes& includes_of(const Unit& unit) const;
  // Whether a file that has no kernel to check is a part of other programs, and so need not compile alone.
  bool is_fragment(const Unit& unit, frontend::Contents contents) const;
  // A folder of the job in which `#include "name"` would find a file, as near to the including file as any.
  std::optional<std::string> folder_with(const std::string& header, const std::string& includer) const;

  const Job& job;
  std::vector<Unit> units;  // of this shard
  std::vector<Unit> all_units;
  std::vector<report::Note> excluded;                        // and the files that cannot be read as OpenCL C
  Words hosts;                                               // the files whose strings were searched
  std::string digest;                                        // of what all shards have in common
  std::vector<std::shared_ptr<const Config>> whole_configs;  // those that lie within a folder of the job
  std::string stdin_text;
  std::multimap<std::string, support::Path> files_by_name;  // all that the folders hold, of any kind
  mutable std::map<std::pair<std::string, std::string>, Includes> known_includes;  // by path and variant
};

// The settings in force for each unit, as a cldrift.toml.
std::string dump_config(const Project& project);

}  // namespace cldrift::driver
