// All that decides the report on one kernel, as plain data that can be edited and run again.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "checker/check.h"
#include "fp_models/profile.h"
#include "frontend/frontend.h"

namespace cldrift::driver {

using Words = std::vector<std::string>;

struct Feeder;

// What a kernel's report rests on, beyond the part of its own build that the kernel needs.
struct OtherBuilds {
  std::set<std::string> sources;
  frontend::Lookups lookups;

  void add(const std::string& source, const frontend::Lookups& more) {
    sources.insert(source);
    lookups.insert(more.begin(), more.end());
  }
};

struct KernelTask {
  ir::SourceFile source;                       // without a byte-order mark; a raw string's wrapper is blanked
  std::vector<ir::SourceFile> edited_headers;  // these stand in for the files of the same paths
  Words build_options;
  std::string config;  // the path of the cldrift.toml in force, if there is one
  std::string variant;
  std::string kernel;
  ir::Request request;
  fp_models::Overrides overrides;
  checker::Settings settings;
  bool asks_what_if = false;
  bool wants_fixes = true;
  Words vary;  // a macro, and then its values; the build options define it as the first
  std::vector<fp_models::Profile> platforms;  // two, or none for all that are permitted
  bool has_observed_ranges = false;
  Words inputs;  // as `--input` and `--observed` give them
  Words observed;
  std::vector<Feeder> feeders;
  std::optional<frontend::Doubles> doubles;   // if the source alone would not tell
  std::shared_ptr<OtherBuilds> other_builds;  // `compile` notes each here, for the cache

  bool has_launch() const { return !inputs.empty() || !observed.empty(); }
};

// An earlier kernel, one of whose results is an argument of this one.
struct Feeder {
  std::string argument;
  std::string output;
  KernelTask task;  // until a project resolves it, only its path and its kernel
};

frontend::BuildOptions options_of(const KernelTask& task);
// Compiles the source and lowers the task's kernel alone. Gives nothing if that fails.
std::optional<ir::Kernel> compile(const KernelTask& task);
// With the task's overrides and profiles.
fp_models::Model model_of(const ir::Kernel& kernel, const KernelTask& task);
// Verdicts and findings only. Throws ir::InputError if what is asked does not fit the kernel.
report::Kernel check(const ir::Kernel& kernel, const KernelTask& task);

}  // namespace cldrift::driver
