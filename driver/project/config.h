// cldrift.toml. docs/configuration.md describes it.
#pragma once

#include "driver/project/options.h"
#include "driver/project/toml.h"
#include "support/paths.h"

namespace cldrift::driver {

inline constexpr const char* config_name = "cldrift.toml";
inline constexpr int config_version = 1;

// The top of the file, a variant or an override. An empty list of globs matches everything.
struct Section {
  unsigned line = 0;
  Words files;
  Words kernels;
  Words variants;
  Statements statements;  // their paths are good from the working folder

  bool applies_to_kernel(const std::string& name) const;
};

class Config {
 public:
  // Throws ir::InputError, with the line at fault.
  explicit Config(const ir::SourceFile& file);

  bool excludes(const support::Path& file_or_folder) const;
  // The names of a file's builds. Without variants, there is one with an empty name.
  Words variants_of(const support::Path& file) const;
  std::vector<const Section*> sections_for(const support::Path& file, const std::string& variant) const;

  std::string path;
  Toml root;
  std::vector<Section> sections;        // later ones overrule earlier ones
  std::shared_ptr<const Config> outer;  // the nearest in a folder further up

 private:
  Section read_section(const Toml& table, const Words& other_keys) const;
  bool matches(const Words& globs, const support::Path& file) const;

  Words excluded_;
  std::vector<std::pair<std::string, Words>> variants_;  // each with its files
};

// From the folder of a cldrift.toml, through links only if the path as it is spelled lies elsewhere.
support::Path path_from_config(const support::Path& config, const support::Path& file);

// A statement as a line of cldrift.toml.
std::string to_toml(const Statement& statement);

}  // namespace cldrift::driver
