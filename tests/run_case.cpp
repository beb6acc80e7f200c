// Checks each kernel of a file against the expectations in its comments: run-case FILE [OPTIONS-OF-CHECK...]
//
//   // options: -cl-fast-relaxed-math       build options
//   // flags: --range 'a=[1,2]'             options of `cldrift check`
//   // verdict: control=stable results=identical|within-tolerance
//   // assumes: same-launch                 assumptions that have to be listed
//   // conditional: results=identical       the same, of the verdicts that wait for conditions
//   // conditions: distinct a; assume n > 0 those conditions, all of them
//   // proves: race-free                    `dump symmetry` has to say so, with no condition
//   // sums: Sklansky scan                  a network that `dump symmetry` has to recognise
//   // undecided: unsupported               a reason that has to be given
//   // says: some words                     words of a hint, a note or a reason
//   // expect-none: CHECK                   no such finding, at any severity
//   // least-gap: 0.5                       with `--engine bounds`, no result gets a smaller proved gap
//   // quiet                                no finding above low, even an expected one
//   // solvers-alone                        it is also run with each solver as the only engine
//   code(); // expect: CHECK [SEVERITY]     such a finding, at least that severe, at or caused by this line
//   code(); // expect: CHECK =SEVERITY      the same, of exactly that severity
//
// `a|b` accepts either. A warning that no line expects fails the case. So does a verdict that `--no-symmetry`
// contradicts, in two groups of 4 or one of 8. And so does a proof by `--engine bounds` against a witness,
// unless that breaks an assumption.
#include <algorithm>
#include <iostream>
#include <regex>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tests/support/support.h"

namespace {

using namespace cldrift::tests;
using Json = nlohmann::json;

bool accepts(const std::string& choices, const std::string& word) {
  return ("|" + choices + "|").find("|" + word + "|") != std::string::npos;
}
int rank_of(const std::string& severity) { return severity == "high" ? 2 : (severity == "medium" ? 1 : 0); }

bool concerns(const Json& finding, std::ptrdiff_t line) {
  return finding["line"] == line ||
         std::ranges::any_of(finding["causes"], [&](const Json& cause) { return cause["line"] == line; });
}

void check_kernel(const std::string& text, const Json& kernel, Words& faults) {
  for (const std::string& pair : split_words(directive(text, "verdict"))) {
    const std::string key = pair.substr(0, pair.find('='));
    if (!accepts(pair.substr(key.size() + 1), kernel.at(key)))
      faults.push_back(
          fmt::format("{}: {} is {}, not {}", kernel["name"].dump(), key, kernel[key].dump(), pair));
  }
  const Json conditional = kernel.value("conditional", Json::object());
  for (const std::string& pair : split_words(directive(text, "conditional")))
    if (const std::string key = pair.substr(0, pair.find('='));
        !accepts(pair.substr(key.size() + 1), conditional.value(key, "")))
      faults.push_back(fmt::format("{}: it has {}, and not {} on a condition", kernel["name"].dump(),
                                   conditional.dump(), pair));
  if (const std::string wanted = directive(text, "conditions"),
      found = fmt::format("{}", fmt::join(conditional.value("conditions", Words()), "; "));
      !wanted.empty() && wanted != found)
    faults.push_back(fmt::format("{}: its conditions are '{}'", kernel["name"].dump(), found));
  for (const std::string& name : split_words(directive(text, "assumes")))
    if (std::ranges::count(kernel["assumes"], Json(name)) == 0)
      faults.push_back("it does not assume " + name);
  for (const std::string& reason : split_words(directive(text, "undecided")))
    if (std::ranges::none_of(kernel["undecided"],
                             [&](const Json& site) { return accepts(reason, site["reason"]); }))
      faults.push_back("nothing is undecided as " + reason);
  if (const std::string words = directive(text, "says"); kernel.dump().find(words) == std::string::npos)
    faults.push_back("it does not say: " + words);
}

void check_findings(const std::string& text, const Json& findings, Words& faults) {
  std::set<const Json*> expected;
  const std::regex expectation(R"(// expect: ([a-z|-]+) ?(=?)(\w*))");
  for (auto match = std::sregex_iterator(text.begin(), text.end(), expectation);
       match != std::sregex_iterator(); ++match) {
    const std::ptrdiff_t line = std::count(text.begin(), text.begin() + match->position(), '\n') + 1;
    bool met = false;
    for (const Json& finding : findings) {
      if (!accepts((*match)[1], finding["check"]) || !concerns(finding, line)) continue;
      expected.insert(&finding);
      met |= match->str(2) == "=" ? finding["severity"] == match->str(3)
                                  : rank_of(finding["severity"]) >= rank_of((*match)[3]);
    }
    if (!met)
      faults.push_back(
          fmt::format("line {} lacks {} {}{}", line, match->str(1), match->str(2), match->str(3)));
  }
  const bool quiet = text.find("\n// quiet\n") != std::string::npos;
  const Words forbidden = split_words(directive(text, "expect-none"));
  for (const Json& finding : findings) {
    const std::string what = fmt::format("{} {} on line {}", finding["severity"].dump(),
                                         finding["check"].dump(), finding["line"].dump());
    const bool unexpected = finding["severity"] != "low" && (quiet || !expected.contains(&finding));
    if (unexpected || std::ranges::count(forbidden, finding["check"].get<std::string>()) != 0)
      faults.push_back("unexpected " + what);
    const Json& runs = finding["witness"]["runs"];
    if (runs[0]["observed"] == runs[1]["observed"] || finding["causes"].empty())
      faults.push_back("no real witness of " + what);
  }
}

// Runs a command on a case, with its flags and build options.
Finished run_on(const std::string& path, const std::string& verb, const Words& extra) {
  const std::string text = read_file(path);
  Words command = split_words(verb + " " + directive(text, "flags"));
  command.insert(command.end(), extra.begin(), extra.end());
  command.insert(command.end(), {path, "--"});
  std::ranges::copy(split_words(directive(text, "options")), std::back_inserter(command));
  return run_cldrift(command);
}

void check_model(const std::string& path, const Words& extra, Words& faults) {
  const std::string proves = directive(read_file(path), "proves");
  const std::string sums = directive(read_file(path), "sums");
  if (proves.empty() && sums.empty()) return;
  const std::string model = run_on(path, "dump symmetry", extra).out;
  if (model.find(sums) == std::string::npos) faults.push_back("no " + sums + " in\n" + model);
  if (!proves.empty() &&
      (model.find(proves + ": proved") == std::string::npos || model.find(", given ") != std::string::npos))
    faults.push_back("it does not prove " + proves);
}

// Whether one report proves what the other has a witness against, or bounds a gap below a witnessed one.
bool contradicts(const Json& own, const Json& other) {
  for (std::size_t i = 0; i < own["outputs"].size(); ++i)
    if (own["outputs"][i]["proved_gap"].is_number() &&
        own["outputs"][i]["proved_gap"] < other["outputs"][i]["witnessed_gap"])
      return true;
  return (own["control"] == "stable" && other["control"] == "flips") ||
         (accepts("identical|within-tolerance", own["results"]) && other["results"] == "differ");
}

void check_expansion(const std::string& path, Words& faults) {
  for (const char* sizes : {"--local-size 4 --global-size 8", "--local-size 8 --global-size 8"}) {
    std::vector<Json> both;
    for (const char* mode : {"", " --no-symmetry"}) {
      const Finished finished =
          run_on(path, "check --format json", split_words(fmt::format("--effort quick {}{}", sizes, mode)));
      if (finished.status != 0) return;  // it requires other sizes
      both.push_back(Json::parse(finished.out)["files"][0]["kernels"]);
    }
    for (std::size_t i = 0; i < both[0].size(); ++i)
      if (contradicts(both[0][i], both[1][i]) || contradicts(both[1][i], both[0][i]))
        faults.push_back(fmt::format("--no-symmetry contradicts it with {}", sizes));
  }
}

// Another group size and flushing are what `same-launch` and `no-subnormals` assume away.
bool breaks_an_assumption(const Json& finding, const Json& proved) {
  const auto assumes = [&](const char* name) {
    return std::ranges::count(proved["assumes"], Json(name)) != 0;
  };
  const bool is_subnormal =
      finding["usual_gap"] > 0 && finding["usual_gap"] < std::numeric_limits<float>::min();
  return std::ranges::any_of(finding["causes"], [&](const Json& cause) {
    return ((cause["freedom"] == "subnormals" || is_subnormal) && assumes("no-subnormals")) ||
           cause["freedom"] == "group-size";
  });
}

void check_bounds_alone(const std::string& path, const Json& kernels, Words& faults) {
  const Finished finished = run_on(path, "check --format json", {"--engine", "bounds"});
  const Json proved = Json::parse(finished.out)["files"][0]["kernels"];
  const std::string least = directive(read_file(path), "least-gap");
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    if (contradicts(proved.at(i), kernels[i]) &&
        std::ranges::none_of(kernels[i]["findings"],
                             [&](const Json& finding) { return breaks_an_assumption(finding, proved[i]); }))
      faults.push_back(
          fmt::format("--engine bounds proves of {} what a witness refutes", kernels[i]["name"].dump()));
    for (const Json& output : proved[i]["outputs"])
      if (!least.empty() && output["proved_gap"].is_number() && output["proved_gap"] < std::stod(least))
        faults.push_back(fmt::format("the proved gap is {}, below {}", output["proved_gap"].dump(), least));
  }
}

Words faults_of(const std::string& path, const Words& extra) {
  const std::string text = read_file(path);
  const Finished finished = run_on(path, "check --format json", extra);
  if (finished.status != 0) return {fmt::format("exit status {}: {}", finished.status, finished.err)};
  const Json kernels = Json::parse(finished.out)["files"][0]["kernels"];
  if (kernels.empty()) return {"it has no kernel"};
  if (!std::regex_search(text, std::regex("// (verdict: |expect: |expect-none: |quiet\n)")))
    return {"it expects nothing"};
  Words faults;
  Json findings = Json::array();
  for (const Json& kernel : kernels) {
    check_kernel(text, kernel, faults);
    check_model(path, extra, faults);
    findings.insert(findings.end(), kernel["findings"].begin(), kernel["findings"].end());
    for (const auto& [engine, count] : kernel["sites"]["by_engine"].items())
      if (!extra.empty() && engine != extra.back()) faults.push_back("a site was decided by " + engine);
  }
  check_findings(text, findings, faults);
  if (extra.empty()) check_expansion(path, faults);
  if (extra.empty()) check_bounds_alone(path, kernels, faults);
  return faults;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const Words words(argv + 1, argv + argc);
    const Words faults = faults_of(words.at(0), {words.begin() + 1, words.end()});
    for (const std::string& fault : faults) std::cerr << words[0] << ": " << fault << '\n';
    return faults.empty() ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
