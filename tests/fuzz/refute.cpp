// Tries to refute all that is proved of a kernel. It reads one JSON request on each line, and writes one
// reply.
//
// A request has "options" and a "seed". With a "path" it asks for the oracle on every kernel of that file,
// for a comparison with an "edited" build, or for "bundles" of the kernels that are "identical" in that
// build. Otherwise it has the "source" of one kernel from kernels.py or indices.py, and says which checks
// that gets.
#include <algorithm>
#include <iostream>

#include "support/files.h"
#include "tests/fuzz/edited.h"
#include "tests/fuzz/examples.h"
#include "tests/fuzz/index_trials.h"
#include "tests/fuzz/launches.h"
#include "tests/fuzz/optimiser.h"
#include "tests/fuzz/oracle.h"
#include "tests/fuzz/pinned.h"
#include "tests/fuzz/queries.h"

namespace cldrift::fuzz {
namespace {

using Json = nlohmann::json;
using checker::Effort;
using frontend::Doubles;
using report::Results;

constexpr unsigned trial_launches = 10;
constexpr unsigned lifelike_launch_count = 8;

bool asks(const Json& request, const char* key) { return request.value(key, false); }

driver::KernelTask task_of(const Json& request, ir::SourceFile source) {
  driver::KernelTask task{.source = std::move(source), .build_options = request.at("options")};
  task.overrides.subnormals = asks(request, "subnormals");
  task.settings.symmetry = !asks(request, "expanded");
  return task;
}

std::vector<ir::Kernel> kernels_of(const driver::KernelTask& task) {
  frontend::Program program = frontend::compile(task.source, driver::options_of(task));
  if (!program.errors.empty()) throw ir::InputError(program.errors[0].message);
  return std::move(program.kernels);
}

report::Kernel check(const ir::Kernel& kernel, driver::KernelTask task, Effort effort) {
  task.kernel = kernel.name;
  task.settings.effort = effort;
  return driver::check(kernel, task);
}

// No witness can hide a proof in the first report. Normal effort costs far more than the rest, and brings in
// the solvers, which prove only what is still undecided.
void collect_reports(const Json& request, const ir::Kernel& kernel, const driver::KernelTask& task,
                     Claims& claims, Json& reply) {
  driver::KernelTask by_bounds = task;
  by_bounds.settings.engines = checker::Engines::bounds;
  claims.reports.push_back(check(kernel, by_bounds, Effort::quick));
  if (!asks(request, "search") && !asks(request, "thorough")) return;
  const report::Kernel& quick = claims.reports.emplace_back(check(kernel, task, Effort::quick));
  reply["searched"] = 1;
  if (!asks(request, "thorough") ||
      (quick.control != report::Control::undecided && quick.results != Results::undecided))
    return;
  report::Kernel& normal = claims.reports.emplace_back(check(kernel, task, Effort::normal));
  reply["at_normal_effort"] = 1;
  reply["sites_by_solvers"] =
      normal.sites.by_engine[report::Engine::z3] + normal.sites.by_engine[report::Engine::cvc5];
}

// Records a refuted claim, or a failure of the checker, in the reply.
void attempt(Json& reply, const std::function<void()>& work) {
  const auto fail = [&](const std::string& kind, const std::string& message) {
    reply.update({{"fault", kind}, {"message", message}});
  };
  try {
    work();
  } catch (const Fault& fault) {
    fail(fault.kind, fault.message);
  } catch (const ir::InputError& error) {
    fail("refused", error.what());
  } catch (const std::logic_error& error) {
    fail("contradiction", error.what());
  } catch (const std::exception& error) {
    fail("exception", error.what());
  }
}

void describe(const Claims& claims, Json& reply) {
  reply["limits"] = limits_of(claims);
  reply["stable"] = claims.has(report::Control::stable);
  reply["identical"] = claims.has(Results::identical);
  reply["within_tolerance"] = claims.has(Results::within_tolerance);
}

void consult(const Claims& claims, const std::map<std::string, ir::Kernel>& optimised,
             std::span<const ir::Launch> launches, Json& reply) {
  const auto found = optimised.find(claims.model.kernel.name);
  const Consultation consultation =
      found != optimised.end() ? consult_oracle(claims, found->second, launches) : Consultation{};
  reply["not_lowered"] = !consultation.is_lowered;
  reply["oracle_kernels"] = consultation.pairs > 0;
  reply["oracle_pairs"] = consultation.pairs;
  reply["oracle_unlike"] = consultation.unlike;
}

// The causes of a witness that may break an assumption, and so stand beside a proof.
bool attacks_assumption(const report::Finding& finding) {
  using fp_models::Freedom;
  return std::ranges::any_of(finding.causes, [](const report::Cause& cause) {
    const Freedom freedom = fp_models::parse_freedom(cause.freedom);
    return freedom == Freedom::subnormals || freedom == Freedom::schedule || freedom == Freedom::group_size;
  });
}

// The task is of a kernel that is proved identical, but with its identities taken out.
void refute_identities(const driver::KernelTask& plain) {
  const report::Kernel report = check(kernels_of(plain).at(0), plain, Effort::quick);
  if (report.results == Results::differ && std::ranges::none_of(report.findings, attacks_assumption))
    throw Fault{"identity", "the results are proved identical, and differ once the identities are taken out"};
}

void refute_queries(const Json& request, const Claims& claims, const Lemmas& lemmas, const Trials& trials,
                    checker::Random& random, Json& reply) {
  std::vector<encoder::Solver> solvers;
  if (asks(request, "z3")) solvers.push_back(encoder::Solver::z3);
  if (asks(request, "cvc5")) solvers.push_back(encoder::Solver::cvc5);
  if (!trials.differences.empty()) {
    const auto chosen = std::next(trials.differences.begin(), random.below(trials.differences.size()));
    reply["pinned_queries"] = 1;
    reply["pinned_sat"] = refute_encoding(claims, lemmas, chosen->second, solvers);
  }
  if (trials.race && !solvers.empty())
    reply["races_sat"] = refute_race_queries(claims, lemmas, *trials.race, solvers[0]);
}

void examine_generated(const Json& request, Json& reply) {
  const driver::KernelTask task = task_of(request, {"fuzz.cl", request.at("source")});
  const ir::Kernel kernel = std::move(kernels_of(task).at(0));
  Claims claims(kernel, task);
  if (asks(request, "indices")) return refute_indices(claims, request.at("seed"), reply);
  collect_reports(request, kernel, task, claims, reply);
  Lemmas lemmas(claims, task.settings);
  reply["race_free"] = lemmas.races && lemmas.races->empty();
  // Planted faults, for the tests that the refuter refutes.
  for (bounds::Bound& bound : lemmas.bounds) bound.gap *= request.value("scale_gaps", 1.0);
  if (asks(request, "claim_identical")) claims.reports[0].results = Results::identical;
  describe(claims, reply);
  if (asks(request, "examples") && !claims.limits_results()) return;

  checker::Random random{request.at("seed").get<std::uint64_t>()};
  // PoCL compiles a kernel again for each local size.
  const std::vector<ir::Launch> launches = small_launches(
      claims, random, trial_launches, asks(request, "examples") ? Sizes::alike : Sizes::varied);
  if (asks(request, "oracle") && claims.limits_results()) {
    const Doubles doubles = asks(request, "without_doubles") ? Doubles::absent : Doubles::available;
    consult(claims, optimise(task.source, driver::options_of(task), doubles), launches, reply);
  }
  if (request.contains("plain") && claims.has(Results::identical)) {
    reply["unwrapped"] = 1;
    refute_identities(task_of(request, {"fuzz.cl", request.at("plain")}));
  }
  const Trials trials = refute_by_trials(claims, lemmas, launches, random);
  reply["pairs"] = trials.pairs;
  reply["raced"] = trials.race.has_value();
  refute_queries(request, claims, lemmas, trials, random, reply);
  if (asks(request, "examples"))
    for (const ir::Launch* launch : trials.clean)
      if (std::optional<Json> example = example_of(claims, *launch))
        reply["examples"].push_back(std::move(*example));
}

void examine_file(const Json& request, Json& reply) {
  const std::string path = request.at("path");
  const driver::KernelTask task = task_of(request, {path, support::read_file(path)});
  const std::map<std::string, ir::Kernel> optimised =
      optimise(task.source, driver::options_of(task), Doubles::available);
  for (const ir::Kernel& kernel : kernels_of(task)) {
    Json& entry = reply["kernels"][kernel.name];
    attempt(entry, [&] {
      Claims claims(kernel, task);
      collect_reports(request, kernel, task, claims, entry);
      describe(claims, entry);
      if (!claims.limits_results()) return;
      checker::Random random{request.at("seed").get<std::uint64_t>()};
      consult(claims, optimised, lifelike_launches(claims, random, lifelike_launch_count), entry);
    });
  }
}

void examine_edit(const Json& request, Json& reply) {
  const auto kernels_in = [](const Json& build) {
    const std::string path = build.at("path");
    return kernels_of(task_of(build, {path, support::read_file(path)}));
  };
  const std::vector<ir::Kernel> before = kernels_in(request);
  const std::vector<ir::Kernel> after = kernels_in(request.at("edited"));
  reply["kernels"] = Json::object();
  for (std::size_t i = 0; i < before.size(); ++i)
    compare_edited(before[i], after.at(i), reply["kernels"][before[i].name]);
}

void export_bundles(const Json& request, Json& reply) {
  const auto task_for = [](const Json& build) {
    const std::string path = build.at("path");
    return task_of(build, {path, support::read_file(path)});
  };
  PinnedFile file{task_for(request), task_for(request.at("edited"))};
  file.kernels = kernels_of(file.after);
  const std::set<std::string> identical = request.at("identical");
  std::erase_if(file.kernels, [&](const ir::Kernel& kernel) { return !identical.contains(kernel.name); });
  file.pinned = request.at("pinned").get<std::set<std::string>>();
  export_pinned(file, request.at("bundles"), reply);
}

std::string answer(const std::string& line) {
  Json reply = Json::object();
  attempt(reply, [&] {
    const Json request = Json::parse(line);
    if (request.contains("bundles")) return export_bundles(request, reply);
    if (request.contains("edited")) return examine_edit(request, reply);
    request.contains("path") ? examine_file(request, reply) : examine_generated(request, reply);
  });
  return reply.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace
}  // namespace cldrift::fuzz

int main() {  // NOLINT(bugprone-exception-escape): `attempt` catches them
  for (std::string line; std::getline(std::cin, line);)
    std::cout << cldrift::fuzz::answer(line) << '\n' << std::flush;
}
