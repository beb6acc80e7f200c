#include "driver/project/options.h"

#include <algorithm>

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/GlobPattern.h>

#include "driver/inputs/macro_variants.h"
#include "driver/inputs/pipelines.h"
#include "driver/inputs/profiles.h"

namespace cldrift::driver {
namespace {

using Takes = Setting::Takes;
using Scope = Setting::Scope;
using fp_models::Freedom;

void add_options(Resolved& resolved, const Words& words) {
  frontend::parse_build_options(words);
  std::ranges::copy(frontend::split_options(words), std::back_inserter(resolved.task.build_options));
}

void add_prepended(Resolved& resolved, const Words& words) {
  for (const std::string& path : words) add_options(resolved, {"-include", path});
}

void set_vary(Resolved& resolved, const Words& words) {
  resolved.task.vary = parse_varied(words);
  take_values(resolved.task, 0);
}

void set_ranges(Resolved& resolved, const Words& words) {
  std::vector<ir::RangeRequest>& ranges = resolved.task.request.ranges;
  for (const std::string& word : words)
    std::erase_if(ranges, [name = ir::parse_range(word).name.text()](const ir::RangeRequest& earlier) {
      return earlier.name.text() == name;
    });
  std::ranges::transform(words, std::back_inserter(ranges), ir::parse_range);
}

void set_tolerances(Resolved& resolved, const Words& words) {
  std::vector<ir::ToleranceRequest>& tolerances = resolved.task.request.tolerances;
  for (const std::string& word : words)
    std::erase_if(tolerances, [name = ir::parse_tolerance(word).buffer.argument](const auto& earlier) {
      return name.empty() || earlier.buffer.argument == name;
    });
  std::ranges::transform(words, std::back_inserter(tolerances), ir::parse_tolerance);
}

void annotate(Resolved& resolved, std::string_view verb, const Words& words) {
  for (const std::string& word : words)
    ir::parse_annotation(fmt::format("{} {}", verb, word), 0, resolved.task.request);
}

void set_formats(Resolved& resolved, const Words& words) {
  std::ranges::transform(words, std::back_inserter(resolved.task.request.formats), ir::parse_format);
  resolved.task.overrides.formats = resolved.task.request.formats;
}

void set_accuracies(Resolved& resolved, const Words& words) {
  std::vector<ir::AccuracyRequest>& accuracies = resolved.task.overrides.accuracies;
  for (const std::string& word : words) {
    const ir::AccuracyRequest stated = ir::parse_accuracy(word);
    fp_models::check_statement(stated);
    std::erase_if(accuracies, [&](const auto& earlier) { return earlier.function == stated.function; });
  }
  std::ranges::transform(words, std::back_inserter(accuracies), ir::parse_accuracy);
}

void move_freedoms(const Words& words, std::vector<Freedom>& from, std::vector<Freedom>& to) {
  for (const std::string& word : words) std::erase(from, to.emplace_back(fp_models::parse_freedom(word)));
}

void set_platforms(Resolved& resolved, const Words& words) {
  if (words.size() != 2) throw ir::InputError("name two profiles to compare, as in nvidia,pocl-cpu");
  resolved.task.platforms = {profile_named(words[0]).profile, profile_named(words[1]).profile};
}

void set_effort(Resolved& resolved, const Words& words) {
  const checker::Effort other = words[0] == "quick" ? checker::Effort::quick : checker::Effort::deep;
  resolved.task.settings.effort = words[0] == "normal" ? checker::Effort::normal : other;
}

void set_engines(Resolved& resolved, const Words& words) {
  const checker::Engines one = words[0] == "smt" ? checker::Engines::smt : checker::Engines::bounds;
  resolved.task.settings.engines = words[0] == "auto" ? checker::Engines::all : one;
}

void set_solver(Resolved& resolved, const Words& words) {
  const std::optional<report::Engine> one = report::named<report::Engine>(words[0]);
  resolved.task.settings.solvers = one ? std::vector{*one} : checker::Settings().solvers;
  if (words[0] == "none") resolved.task.settings.solvers.clear();
}

void set_checks(Resolved& resolved, const Words& words) {
  const report::Names names = names_of(report::Check{});
  for (llvm::StringRef word : words) {
    const bool off = word.consume_front("-");
    llvm::Expected<llvm::GlobPattern> glob = llvm::GlobPattern::create(word);
    const auto matches = [&](std::string_view name) { return glob && glob->match(name); };
    if (std::ranges::none_of(names, matches)) {
      llvm::consumeError(glob.takeError());
      throw ir::InputError(
          fmt::format("'{}' is not a check; {}", word.str(), suggest(word, {names.begin(), names.end()})));
    }
    for (const std::string_view name : names) {
      if (!matches(name)) continue;
      resolved.policy.checks_off.erase(*report::named<report::Check>(name));
      if (off) resolved.policy.checks_off.insert(*report::named<report::Check>(name));
    }
  }
}

void set_fail_on(Resolved& resolved, const Words& words) {
  Policy& policy = resolved.policy;
  policy.fail_on_undecided = std::ranges::count(words, "undecided") != 0;
  policy.fail_on.reset();
  for (const std::string& word : words)
    if (const auto severity = report::named<report::Severity>(word))
      policy.fail_on = std::min(*severity, policy.fail_on.value_or(*severity));
}

void set_required(Resolved& resolved, const Words& words) {
  Policy& policy = resolved.policy;
  policy.required_control.reset();
  policy.required_results.reset();
  for (const std::string& word : words) {
    if (word == "stable") policy.required_control = report::Control::stable;
    if (const auto results = report::named<report::Results>(word)) policy.required_results = results;
  }
}

// What is built, and what is asked of it.
std::vector<Setting> settings_of_question() {
  return {
      {"options", "", Takes::shell_words, Scope::build, "OPTION", "", add_options},
      {"drop-options", "", Takes::shell_words, Scope::build, "OPTION", "",
       [](Resolved& to, const Words& words) {
         for (const std::string& word : words) std::erase(to.task.build_options, word);
       }},
      {"prepend", "", Takes::words, Scope::build, "FILE", "", add_prepended, true},
      {"vary", "--vary", Takes::comma_words, Scope::build, "MACRO=A,B",
       "Report the sums whose order another value changes; may be repeated, or local-size", set_vary},
      {"ranges", "--range", Takes::words, Scope::question, "RANGE",
       "The values of a scalar, or of every element of a buffer or image: 'x=[0,1]', n=64", set_ranges},
      {"tolerance", "--tolerance", Takes::words, Scope::question, "GAP",
       "The gap that is acceptable: abs:1e-6, rel:1e-5, ulp:4 or 0; out=abs:1e-6 for one buffer",
       set_tolerances},
      {"local-size", "--local-size", Takes::word, Scope::question, "SIZE",
       "Fix the size of a work-group, as 64 or 16x16",
       [](Resolved& to, const Words& words) { to.task.request.local_size = ir::parse_size(words[0]); }},
      {"global-size", "--global-size", Takes::word, Scope::question, "SIZE", "Fix the size of the launch",
       [](Resolved& to, const Words& words) { to.task.request.global_size = ir::parse_size(words[0]); }},
      {"sub-group-size", "--sub-group-size", Takes::comma_words, Scope::question, "WIDTH",
       "The widths that the sub-groups of your devices have, as 32,64",
       [](Resolved& to, const Words& words) {
         to.task.overrides.sub_group_sizes =
             ir::parse_sub_group_sizes(fmt::format("{}", fmt::join(words, ",")));
       }},
      {"assume", "--assume", Takes::words, Scope::question, "RELATION",
       "A fact about the arguments or the launch: 'lo < hi', 'p <= 1.2 * rho', 'pitch >= global-size.x', "
       "'global-offset.x == 2'",
       [](Resolved& to, const Words& words) { annotate(to, "assume", words); }},
      {"distinct", "--distinct", Takes::comma_words, Scope::question, "BUFFER",
       "No two elements of this buffer are equal",
       [](Resolved& to, const Words& words) { annotate(to, "distinct", words); }},
      {"increasing", "--increasing", Takes::comma_words, Scope::question, "BUFFER",
       "The numbers in this buffer never decrease",
       [](Resolved& to, const Words& words) { annotate(to, "increasing", words); }},
      {"format", "--image-format", Takes::words, Scope::question, "IMAGE=FORMAT",
       "What the channels of an image hold: float, half, unorm8, unorm16, snorm8 or snorm16", set_formats},
      {"accuracy", "--accuracy", Takes::words, Scope::question, "FUNCTION=ERROR",
       "The error of a function that OpenCL does not bound: native_sin=abs:1e-6, also rel: and ulp:",
       set_accuracies},
      {"allow", "--allow", Takes::comma_words, Scope::question, "FREEDOM",
       "Let platforms do this, whatever the build options say",
       [](Resolved& to, const Words& words) {
         move_freedoms(words, to.task.overrides.forbid, to.task.overrides.allow);
       }},
      {"forbid", "--forbid", Takes::comma_words, Scope::question, "FREEDOM",
       "Suppose that no platform does this",
       [](Resolved& to, const Words& words) {
         move_freedoms(words, to.task.overrides.allow, to.task.overrides.forbid);
       }},
      {"subnormals", "--subnormals", Takes::nothing, Scope::question, "",
       "Do not assume that no subnormal arises",
       [](Resolved& to, const Words& words) { to.task.overrides.subnormals = words[0] == "true"; }},
      {"platforms", "--platforms", Takes::comma_words, Scope::question, "PROFILE",
       "Compare only these two: ieee, intel-cpu, nvidia, pocl-cpu, or a file from `cldrift probe`",
       set_platforms, true},
      {"input", "--input", Takes::words, Scope::question, "NAME=FILE",
       "Check one launch, with this NumPy or raw file for an argument; or the launch.json of a capture",
       [](Resolved& to, const Words& words) { to.task.inputs = words; }, true},
      {"observed", "--observed", Takes::words, Scope::question, "NAME=FILE",
       "Explain what a device left in a result of that launch",
       [](Resolved& to, const Words& words) { to.task.observed = words; }, true},
      {"observed-ranges", "", Takes::words, Scope::question, "RANGE", "",
       [](Resolved& to, const Words& words) {
         set_ranges(to, words);
         to.task.has_observed_ranges = true;
       }},
      {"fed-by", "", Takes::words, Scope::question, "FEEDER", "",
       [](Resolved& to, const Words& words) { state_feeders(to.task, words); }, true},
      {"also-fed", "", Takes::words, Scope::question, "ARGUMENT", "",
       [](Resolved& to, const Words& words) { to.task.also_fed = words; }},
      {"no-chains", "--no-chains", Takes::nothing, Scope::question, "",
       "Take each kernel by itself, whatever fed-by and also-fed say",
       [](Resolved& to, const Words& words) { to.task.ignores_chains = words[0] == "true"; }},
      {"overlap", "", Takes::words, Scope::question, "ARGUMENT", "",
       [](Resolved& to, const Words& words) { to.task.overlapping = words; }},
  };
}

// How hard it is tried, and what fails the gate.
std::vector<Setting> settings_of_run() {
  return {
      {"effort", "--effort", Takes::word, Scope::effort, "quick|normal|deep",
       "For an editor, for every day (the default), or overnight", set_effort},
      {"engine", "--engine", Takes::word, Scope::effort, "auto|bounds|smt",
       "As a cross-check, 'bounds' proves without any search, and 'smt' leaves every exposed site to the "
       "solvers",
       set_engines},
      {"solver", "--solver", Takes::word, Scope::effort, "z3|cvc5|both|none", "The solvers to ask",
       set_solver},
      {"what-if", "--what-if", Takes::nothing, Scope::effort, "",
       "Say what each relaxing build option would change",
       [](Resolved& to, const Words& words) { to.task.asks_what_if = words[0] == "true"; }},
      {"no-fixes", "--no-fixes", Takes::nothing, Scope::effort, "", "Do not look for a fix for each warning",
       [](Resolved& to, const Words& words) { to.task.wants_fixes = words[0] != "true"; }},
      {"no-symmetry", "--no-symmetry", Takes::nothing, Scope::effort, "",
       "Expand every work-item of the stated sizes, as a cross-check",
       [](Resolved& to, const Words& words) { to.task.settings.symmetry = words[0] != "true"; }},
      {"skip", "", Takes::nothing, Scope::policy, "", "",
       [](Resolved& to, const Words& words) { to.policy.skips = words[0] == "true"; }},
      {"checks", "--checks", Takes::comma_words, Scope::policy, "GLOB",
       "Turn checks off or on again, in order: --checks=-result-drift, --checks='-*,loop-count'", set_checks},
      {"fail-on", "--fail-on", Takes::comma_words, Scope::policy, "low|medium|high|undecided|none",
       "Exit with 1 on a finding of at least this severity, on an undecided verdict, or on both",
       set_fail_on},
      {"require", "--require", Takes::comma_words, Scope::policy, "identical|within-tolerance|stable|nothing",
       "Exit with 1 unless this is proved of each kernel", set_required},
      {"baseline", "--baseline", Takes::word, Scope::policy, "FILE",
       "Accept what this file records, and fail on what is new or worse",
       [](Resolved& to, const Words& words) { to.policy.baseline = words[0]; }, true},
  };
}

}  // namespace

const std::vector<Setting>& settings() {
  static const std::vector<Setting> table = [] {
    std::vector<Setting> all = settings_of_question();
    std::ranges::move(settings_of_run(), std::back_inserter(all));
    return all;
  }();
  return table;
}

const Setting& setting(std::string_view key) { return *std::ranges::find(settings(), key, &Setting::key); }

Words Setting::choices() const {
  Words words;
  if (type.find('|') != std::string::npos)
    for (const llvm::StringRef word : llvm::split(type, '|')) words.push_back(word.str());
  return words;
}

void apply(const Statements& statements, Resolved& resolved) {
  for (const auto& [stated, words] : statements) {
    const Words choices = stated->choices();
    for (const std::string& word : words)
      if (!choices.empty() && std::ranges::count(choices, word) == 0)
        throw ir::InputError(
            fmt::format("'{}' is not a value of {}; {}", word, stated->key, suggest(word, choices)));
    stated->apply(resolved, words);
  }
}

std::optional<std::string> nearest(std::string_view word, const Words& candidates) {
  const auto distance = [&](const std::string& other) {
    return llvm::StringRef(word).edit_distance_insensitive(other);
  };
  const auto best = std::ranges::min_element(candidates, {}, distance);
  if (best == candidates.end() || distance(*best) > std::max<std::size_t>(2, word.size() / 3))
    return std::nullopt;
  return *best;
}

std::string suggest(std::string_view word, const Words& candidates) {
  if (const std::optional<std::string> best = nearest(word, candidates))
    return fmt::format("did you mean '{}'?", *best);
  return fmt::format("there are {}", fmt::join(candidates, ", "));
}

}  // namespace cldrift::driver
