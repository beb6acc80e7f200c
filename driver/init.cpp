#include "driver/init.h"

#include <fmt/format.h>

#include "driver/project/config.h"
#include "driver/run.h"
#include "report/missing.h"

namespace cldrift::driver {
namespace {

constexpr const char* heading =
    R"(# Settings of cldrift for this folder and those below it. Paths and globs are relative to this file.
version = {}

# What the host passes to clBuildProgram.
options = {}
# prepend = ["common.h"]
# exclude = ["third_party"]

# The gate. To accept what is there today, run `cldrift check . --write-baseline cldrift-baseline.json`
# and uncomment the baseline.
fail-on = "medium"
# baseline = "cldrift-baseline.json"

# More about some files or kernels:
# [[override]]
# kernels = ["blur_*"]
# ranges = {{ pixels = [0, 1], width = [1, 8192] }}
# tolerance = "abs:1e-5"
# require = "within-tolerance"
)";

// A header that is found may include the next one that is not.
report::Report compile_with_headers(Job& job) {
  for (;;) {
    report::Report report = check(job);
    const std::size_t before = job.build_options.size();
    for (const report::Lack& lack : report::lacks_of(report.files))
      if (lack.found_in && std::ranges::count(job.build_options, "-I" + *lack.found_in) == 0)
        job.build_options.push_back("-I" + *lack.found_in);
    if (job.build_options.size() == before) return report;
  }
}

std::string section_for(const report::File& file, const std::string& path) {
  Words options;
  std::string text = fmt::format("\n# This file does not compile yet.\n[[override]]\nfiles = {}\n",
                                 to_toml(Words{"./" + path}));
  const std::vector<report::Lack> lacks = report::lacks_of({&file, 1});
  for (const report::Lack& lack : lacks) {
    if (lack.kind == report::Missing::macro || lack.kind == report::Missing::type)
      options.push_back(
          fmt::format("-D{}={}", lack.name, lack.kind == report::Missing::type ? "TYPE" : "VALUE"));
    else
      text +=
          fmt::format("# It lacks the {} {}: {}.\n", name_of(lack.kind), to_toml(lack.name), lack.remedy());
  }
  if (!options.empty()) text += fmt::format("# options = {}\n", to_toml(options));
  if (lacks.empty())
    text += fmt::format("# Line {}: {}\n", file.errors[0].line, to_toml(file.errors[0].message));
  return text;
}

}  // namespace

std::string starting_config(Job job) {
  job.only_compiles = true;
  job.has_gate = false;
  const report::Report report = compile_with_headers(job);
  const auto relative = [folder = support::full_path(job.paths.at(0))](const std::string& path) {
    return support::full_path(path).lexically_relative(folder).string();
  };
  std::string text =
      fmt::format(heading, config_version, to_toml(support::map_paths(job.build_options, relative)));
  for (const report::File& file : report.files)
    if (!file.errors.empty()) text += section_for(file, relative(file.path));
  return text;
}

}  // namespace cldrift::driver
