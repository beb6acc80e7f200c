#include "tools/clangd/diagnostics.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include <dlfcn.h>
#include <fmt/core.h>

#include "report/json.h"
#include "report/missing.h"
#include "tools/clangd/child.h"

namespace cldrift::clangd {
namespace {

using report::Place;

constexpr double default_seconds = 10;

// From the installation or the environment, and never from the project or the working folder.
std::string checker_path() {
  if (const char* chosen = std::getenv("CLDRIFT_PLUGIN_CHECKER")) {
    if (*chosen != '/') throw std::runtime_error("CLDRIFT_PLUGIN_CHECKER has to be a full path");
    return chosen;
  }
  Dl_info plugin{};
  dladdr(reinterpret_cast<void*>(&checker_path), &plugin);
  return (std::filesystem::canonical(plugin.dli_fname).parent_path() / "../../bin/cldrift")
      .lexically_normal();
}

double seconds_allowed() {
  const char* chosen = std::getenv("CLDRIFT_PLUGIN_TIMEOUT");
  const double seconds = chosen != nullptr ? std::strtod(chosen, nullptr) : default_seconds;
  if (!(seconds > 0 && seconds < 1e6))
    throw std::runtime_error("CLDRIFT_PLUGIN_TIMEOUT has to be a number of seconds");
  return seconds;
}

// One slow kernel is given up on early enough for the others' findings to be shown.
report::Report check(const Document& document) {
  const double seconds = seconds_allowed();
  std::vector<std::string> command{checker_path(),
                                   "check",
                                   "-",
                                   "--assume-filename",
                                   document.path,
                                   "--format",
                                   "json",
                                   "--effort",
                                   "quick",
                                   "--engine",
                                   "auto",
                                   "--timeout",
                                   fmt::format("{:.0f}", std::ceil(seconds / 3)),
                                   "--"};
  command.insert(command.end(), document.build_options.begin(), document.build_options.end());
  const Finished finished =
      run_child(std::move(command), document.text, std::chrono::duration<double>(seconds));
  if (!finished.out.empty()) return report::from_json(finished.out);
  std::string_view reason = std::string_view(finished.err).substr(0, finished.err.find('\n'));
  if (constexpr std::string_view prefix = "cldrift: error: "; reason.starts_with(prefix))
    reason.remove_prefix(prefix.size());
  throw std::runtime_error(reason.empty() ? fmt::format("it ended with status {}", finished.status)
                                          : std::string(reason));
}

class Collector {
 public:
  explicit Collector(const Document& document) : document_(document) {}

  void add_report(const report::Report& report) {
    for (const report::File& file : report.files) {
      suffix_ = file.variant.empty() ? "" : fmt::format(" in the variant '{}'", file.variant);
      add_errors(file);
      for (const report::Kernel& kernel : file.kernels) add_kernel(kernel);
    }
    // An editor greys out the arms that are not compiled.
    for (const report::Note& notice : report.all_notices())
      if (is_here(notice.place) && !is_about_arms(notice)) add({notice.place, notice.message + " [cldrift]"});
  }

  std::vector<Diagnostic> diagnostics;

 private:
  bool is_here(const Place& place) const { return place.file == document_.path && place.line != 0; }

  void add(Diagnostic diagnostic) {
    if (seen_.emplace(diagnostic.place.line, diagnostic.place.column, diagnostic.message).second)
      diagnostics.push_back(std::move(diagnostic));
  }

  // For what lies elsewhere: the #include that names its file, or else the first one, or else the first line.
  Place anchor(const Place& place) const {
    if (is_here(place)) return place;
    const std::string name = std::filesystem::path(place.file).filename();
    Place first{document_.path, 0, 1};
    unsigned number = 1;
    for (std::string_view rest = document_.text; !rest.empty() && place.line != 0; ++number) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      if (line.find("include", line.find('#')) == std::string_view::npos) continue;
      if (line.find(name) != std::string_view::npos) return {document_.path, number, 1};
      if (first.line == 0) first.line = number;
    }
    return {document_.path, std::max(first.line, 1U), 1};
  }

  // A file that does not compile gets one notice, unless the compiler's own errors say so already.
  void add_errors(const report::File& file) {
    if (file.kernels.empty() && document_.has_errors) return;
    const std::vector<report::Lack> lacks = report::lacks_of({&file, 1});
    for (const report::Error& error : file.errors) {
      const Place place{error.file, error.line, std::max(error.column, 1U)};
      Diagnostic diagnostic{
          anchor(place),
          fmt::format("{}{}{}{}{} [cldrift]", file.kernels.empty() ? "this file was not checked: " : "",
                      error.message, suffix_, lacks.empty() ? "" : "; ",
                      lacks.empty() ? "" : lacks[0].remedy())};
      if (!is_here(place) && place.line != 0) diagnostic.notes.push_back({place, "the error is here"});
      add(std::move(diagnostic));
      if (file.kernels.empty()) return;
    }
  }

  void add_kernel(const report::Kernel& kernel) {
    for (const report::Finding& finding : kernel.findings)
      if (report::Selection().shows(finding)) add_finding(kernel, finding);
    // A quick check leaves much undecided that a full one proves.
    for (const std::string& failure : kernel.failures)
      if (failure.find("is undecided") == std::string::npos)
        add({anchor(kernel.place), failure + suffix_ + " [cldrift]", true});
  }

  // The first note has the witness. The others are the calls that lead to the site, innermost first.
  void add_finding(const report::Kernel& kernel, const report::Finding& finding) {
    const auto call =
        std::ranges::find_if(finding.notes, [&](const report::Note& note) { return is_here(note.place); });
    const Place place = is_here(finding.place)
                            ? finding.place
                            : (call != finding.notes.end() ? call->place : anchor(kernel.place));
    if (!shown_
             .emplace(place.line, place.column, finding.place.file, finding.place.line, finding.place.column,
                      finding.check, finding.fails_gate)
             .second)
      return;
    Diagnostic diagnostic{
        place,
        fmt::format("{}{}{}{} ({}) [{}]", finding.message, suffix_, finding.notes.empty() ? "" : ": ",
                    finding.notes.empty() ? "" : finding.notes[0].message, name_of(finding.severity),
                    name_of(finding.check)),
        finding.fails_gate};
    if (!is_here(finding.place)) diagnostic.notes.push_back({finding.place, "the platforms part here"});
    if (!finding.notes.empty())
      diagnostic.notes.insert(diagnostic.notes.end(), finding.notes.begin() + 1, finding.notes.end());
    for (const report::Cause& cause : finding.causes)
      diagnostic.notes.push_back({cause.place, fmt::format("{} [{}]", cause.message(), cause.freedom)});
    for (const report::Fix& fix : finding.fixes) {
      const bool is_local = !fix.edits.empty() && fix.add_options.empty() && fix.drop_options.empty() &&
                            std::ranges::all_of(fix.edits, [&](const report::Edit& edit) {
                              return edit.file == document_.path;
                            });
      if (is_local)
        diagnostic.fixes.push_back(fix);
      else
        diagnostic.notes.push_back({fix.place, fix.heading()});
    }
    diagnostics.push_back(std::move(diagnostic));
  }

  const Document& document_;
  std::string suffix_;
  std::set<std::tuple<unsigned, unsigned, std::string>> seen_;
  std::set<std::tuple<unsigned, unsigned, std::string, unsigned, unsigned, report::Check, bool>> shown_;
};

}  // namespace

std::future<report::Report> start_check(const Document& document) {
  return std::async(std::launch::async, check, document);
}

std::vector<Diagnostic> diagnose(const Document& document, std::future<report::Report> report) {
  try {
    Collector collector(document);
    collector.add_report(report.get());
    return std::move(collector.diagnostics);
  } catch (const std::exception& error) {
    return {{{document.path, 1, 1}, fmt::format("this file was not checked: {} [cldrift]", error.what())}};
  }
}

}  // namespace cldrift::clangd
