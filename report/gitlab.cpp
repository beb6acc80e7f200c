// The fields are those of "Code Quality report format" in GitLab's documentation.
#include "report/gitlab.h"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "report/summary.h"

namespace cldrift::report {
namespace {

namespace fs = std::filesystem;

// GitLab wants a path from the top of the repository, without "./".
std::string from_working_folder(const fs::path& path) {
  if (path.is_relative() && std::ranges::count(path, "..") == 0) return path.lexically_normal();
  std::error_code error;
  const fs::path near = fs::proximate(path, error);
  return error ? path : near;
}

// GitLab cannot mark an entry as accepted, so a silenced finding is only information.
std::string_view severity_of(const Finding& finding) {
  if (finding.fails_gate) return "blocker";
  if (finding.silenced) return "info";
  if (finding.severity == Severity::high) return "critical";
  return finding.severity == Severity::medium ? "major" : "minor";
}

std::string description_of(const Finding& finding) {
  std::string text = fmt::format("{} ({})", finding.message, name_of(finding.severity));
  if (!finding.notes.empty()) text += ": " + finding.notes[0].message;
  for (const Cause& cause : finding.causes)
    text += fmt::format("; at {}:{}, {}", from_working_folder(cause.place.file), cause.place.line,
                        cause.message());
  return text;
}

class Entries {
 public:
  // GitLab tells new entries from old ones by their fingerprints, and shows equal ones once. So `identity`
  // has no line number, and its repeats are counted.
  void add(std::string_view check, std::string_view severity, const Place& place, const std::string& identity,
           const std::string& description) {
    all_.push_back(
        {{"description", description},
         {"check_name", check},
         {"fingerprint", fmt::format("cldrift:{}:{}", identity, seen_[identity]++)},
         {"severity", severity},
         {"location",
          {{"path", from_working_folder(place.file)}, {"lines", {{"begin", std::max(place.line, 1U)}}}}}});
  }

  std::string text() const { return all_.dump(1, ' ', false, Json::error_handler_t::replace) + "\n"; }

 private:
  using Json = nlohmann::ordered_json;
  Json all_ = Json::array();
  std::map<std::string, unsigned> seen_;
};

}  // namespace

std::string to_gitlab(const Report& report, Selection selection) {
  Entries entries;
  for (const File& file : report.files) {
    const std::string build = fmt::format("{}:{}", from_working_folder(file.path), file.variant);
    // Without these, a file that could not be checked would look as if all its findings were repaired.
    for (const Error& error : file.errors)
      entries.add("not-checked", "blocker",
                  error.file.empty() ? Place{file.path} : Place{error.file, error.line}, build,
                  fmt::format("{} could not be checked in full: {}", label_of(file), error.message));
    for (const Kernel& kernel : file.kernels) {
      const std::string identity = fmt::format("{}:{}", build, kernel.name);
      for (const Finding& finding : kernel.findings)
        if (selection.shows(finding))
          entries.add(name_of(finding.check), severity_of(finding), finding.place,
                      fmt::format("{}:{}", identity, finding.id),
                      fmt::format("{}: {}", label_of(file, kernel), description_of(finding)));
      for (const std::string& failure : kernel.failures)
        entries.add("missing-proof", "blocker", kernel.place, identity, failure);
    }
  }
  return entries.text();
}

}  // namespace cldrift::report
