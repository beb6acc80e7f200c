// The `cldrift` command.
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include "driver/driver.h"
#include "report/json.h"
#include "report/text.h"

namespace {

using namespace cldrift;
using Words = std::vector<std::string>;

constexpr int exit_ran = 0;
constexpr int exit_wrong_call = 2;

struct Options {
  driver::Job job;
  Words ranges;
  Words tolerances;
  Words allow;
  Words forbid;
  std::string local_size;
  std::string global_size;
  std::string effort = "normal";
  std::string engine = "auto";
  std::string solver = "both";
  std::string format = "text";
  std::string form;
  std::string output;
  unsigned jobs = 1;
  bool all = false;
};

// Takes out the build options: all after `--`, and before it those that no option of cldrift can be mistaken
// for.
Words take_build_options(Words& words) {
  Words own;
  Words build;
  for (auto at = words.begin(); at != words.end(); ++at) {
    if (*at == "--") {
      build.insert(build.end(), at + 1, words.end());
      break;
    }
    const bool takes_value = *at == "-D" || *at == "-U" || *at == "-I" || *at == "-include";
    const bool is_build = takes_value || at->starts_with("-D") || at->starts_with("-U") ||
                          at->starts_with("-I") || at->starts_with("-cl-");
    (is_build ? build : own).push_back(*at);
    if (takes_value && at + 1 != words.end()) build.push_back(*++at);
  }
  words = std::move(own);
  return build;
}

void add_question_options(CLI::App& command, Options& options) {
  const auto list = [&](const char* name, Words& words, const char* type, const char* help) {
    return command.add_option(name, words, help)->type_name(type)->allow_extra_args(false);
  };
  command.add_option("paths", options.job.paths, "OpenCL C files")->required()->type_name("FILE");
  list("--kernel", options.job.kernels, "NAME", "Only these kernels")->delimiter(',');
  list("--range", options.ranges, "RANGE",
       "The values of a scalar, or of every element of a buffer or image: 'x=[0,1]', n=64");
  list("--tolerance", options.tolerances, "GAP",
       "The gap that is acceptable: abs:1e-6, rel:1e-5, ulp:4 or 0; out=abs:1e-6 for one buffer");
  command.add_option("--local-size", options.local_size, "Fix the size of a work-group, as 64 or 16x16")
      ->type_name("SIZE");
  command.add_option("--global-size", options.global_size, "Fix the size of the launch")->type_name("SIZE");
  list("--allow", options.allow, "FREEDOM,...", "Let platforms do this, whatever the build options say")
      ->delimiter(',');
  list("--forbid", options.forbid, "FREEDOM,...", "Suppose that no platform does this")->delimiter(',');
  command.add_flag("--subnormals", options.job.overrides.subnormals,
                   "Do not assume that no subnormal arises");
  command.add_option("-o", options.output, "Write to this file instead of standard output")
      ->type_name("FILE");
  command.footer(
      "Build options are spelled as for clBuildProgram, and follow '--'. -D, -U, -I, -include and -cl-* also "
      "work before it.");
}

void add_check_options(CLI::App& command, Options& options) {
  const auto one_of = [&](const char* name, std::string& value, const Words& values, const char* help) {
    command.add_option(name, value, help)
        ->check(CLI::IsMember(values))
        ->option_text(fmt::format("{}", fmt::join(values, "|")));
  };
  one_of("--effort", options.effort, {"quick", "normal", "deep"},
         "For an editor, for every day (the default), or overnight");
  one_of("--engine", options.engine, {"auto", "smt"},
         "'smt' leaves every exposed site to the solvers, as a cross-check");
  one_of("--solver", options.solver, {"z3", "cvc5", "both"}, "The solvers to ask");
  one_of("--format", options.format, {"text", "json"}, "JSON always holds every finding, with its witness");
  command.add_flag("--all", options.all,
                   "Also show low findings, every undecided site, and what proofs assume");
  command.add_option("-j", options.jobs, "Accepted; kernels are checked one at a time")
      ->check(CLI::Range(1, 4096))
      ->option_text("N");
  command.add_flag("--no-cache")->description("Accepted; nothing is cached");
}

void complete_job(Options& options) {
  driver::Job& job = options.job;
  std::ranges::transform(options.ranges, std::back_inserter(job.request.ranges), ir::parse_range);
  std::ranges::transform(options.tolerances, std::back_inserter(job.request.tolerances), ir::parse_tolerance);
  if (!options.local_size.empty()) job.request.local_size = ir::parse_size(options.local_size);
  if (!options.global_size.empty()) job.request.global_size = ir::parse_size(options.global_size);
  std::ranges::transform(options.allow, std::back_inserter(job.overrides.allow), fp_models::parse_freedom);
  std::ranges::transform(options.forbid, std::back_inserter(job.overrides.forbid), fp_models::parse_freedom);
  for (const std::string& name : options.allow)
    if (std::ranges::count(options.forbid, name) != 0)
      throw ir::InputError(fmt::format("'{}' is both allowed and forbidden", name));
  if (options.effort != "normal")
    job.settings.effort = options.effort == "quick" ? checker::Effort::quick : checker::Effort::deep;
  job.settings.solvers_only = options.engine == "smt";
  if (options.solver != "both")
    job.settings.solvers = {options.solver == "z3" ? report::Engine::z3 : report::Engine::cvc5};
  for (const std::string& path : job.paths)
    if (std::error_code ignored; std::filesystem::equivalent(path, options.output, ignored))
      throw ir::InputError(fmt::format("-o would overwrite {}, which is being checked", path));
}

void write(const std::string& text, const std::string& path) {
  std::ofstream file;
  if (!path.empty()) file.open(path, std::ios::binary);
  std::ostream& stream = path.empty() ? std::cout : file;
  if (!(stream << text << std::flush))
    throw ir::InputError(
        fmt::format("cannot write to {}: {}", path.empty() ? "standard output" : path, std::strerror(errno)));
}

int check(const Options& options) {
  const report::Report report = driver::check(options.job);
  const bool colour =
      options.output.empty() && isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr;
  write(options.format == "json" ? report::to_json(report) : report::to_text(report, {colour, options.all}),
        options.output);
  // Where the report is not text on standard output, a person still has to learn what went wrong.
  if (options.format != "text" || !options.output.empty())
    for (const report::File& file : report.files)
      for (const report::Error& error : file.errors) std::cerr << error.rendered;
  return report.has_errors() ? exit_wrong_call : exit_ran;
}

int run(Words words) {
  Options options;
  CLI::App app(
      "Finds where an OpenCL kernel can give other results, or take other branches, on another device.",
      "cldrift");
  app.set_version_flag("--version", "cldrift " CLDRIFT_VERSION);
  app.require_subcommand(1);
  CLI::App* check_command =
      app.add_subcommand("check", "Prove kernels portable, or show an input that breaks them");
  add_question_options(*check_command, options);
  add_check_options(*check_command, options);
  CLI::App* dump_command = app.add_subcommand("dump", "Show an intermediate form");
  dump_command->add_option("form", options.form, "The transition system, or the solvers' queries")
      ->required()
      ->check(CLI::IsMember({"ir", "smt"}));
  add_question_options(*dump_command, options);
  options.job.build_options = take_build_options(words);
  try {
    app.parse(Words(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_ran : exit_wrong_call;
  }
  complete_job(options);
  if (check_command->parsed()) return check(options);
  write(driver::dump(options.job, options.form == "ir" ? driver::Form::ir : driver::Form::smt),
        options.output);
  return exit_ran;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "cldrift: error: " << error.what() << '\n';
    return exit_wrong_call;
  }
}
