// Section numbers are those of the OASIS standard.
#include "report/sarif.h"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace cldrift::report {
namespace {

using Json = nlohmann::ordered_json;

// One for each check, in order, and then one for what else fails the gate.
constexpr auto descriptions = std::to_array<std::string_view>({
    "A condition is true on some platforms and false on others.",
    "A loop runs another number of times on some platforms.",
    "An address or a float-to-integer result differs between platforms.",
    "Work-items reach a barrier on some platforms only.",
    "A value is NaN or infinite on some platforms only.",
    "Compensated arithmetic is optimised away on some platforms.",
    "A stored value differs between platforms.",
    "A result depends on the order of work-items or on the size of their groups.",
    "A kernel lacks a proof that the gate asks for, or is worse off than in the baseline.",
});
constexpr std::size_t gate_rule = descriptions.size() - 1;

std::string_view rule_id(std::size_t rule) {
  return rule == gate_rule ? "missing-proof" : names_of(Check{})[rule];
}

// "](" would make a link (3.11.6), and braces a placeholder (3.11.5).
std::string plain(std::string_view text) {
  std::string escaped;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '{' || text[i] == '}') escaped += text[i];
    escaped += text[i];
    if (text.substr(i).starts_with("](")) escaped += ' ';
  }
  return escaped;
}

Json message(std::string_view text) { return {{"text", plain(text)}}; }

// A URI has no ".." (3.10.2), so a file outside the working folder gets its absolute path.
std::string without_dots(const std::filesystem::path& path) {
  if (std::ranges::count(path, "..") == 0) return path.lexically_normal();
  std::error_code ignored;
  const std::filesystem::path full = weakly_canonical(absolute(path, ignored), ignored);
  const std::filesystem::path near = full.lexically_relative(std::filesystem::current_path(ignored));
  return path.is_absolute() || near.empty() || *near.begin() == ".." ? full : near;
}

Json artifact(const std::string& file) {
  const std::string path = without_dots(file);
  std::string uri;
  for (const unsigned char byte : path)
    uri += std::isalnum(byte) != 0 || std::string_view("/-._~").find(byte) != std::string_view::npos
               ? std::string(1, byte)
               : fmt::format("%{:02X}", byte);
  if (path.starts_with('/')) return {{"uri", "file://" + uri}};
  return {{"uri", uri}, {"uriBaseId", "%SRCROOT%"}};
}

Json location(const Place& place) {
  Json physical{{"artifactLocation", artifact(place.file)}};
  if (place.line == 0) return {{"physicalLocation", physical}};
  const bool has_extent = place.end_column > place.first_column;
  Json& region = physical["region"];
  region["startLine"] = place.line;
  region["startColumn"] =
      character_at(place.source_line, has_extent ? place.first_column : std::max(place.column, 1U));
  if (has_extent) region["endColumn"] = character_at(place.source_line, place.end_column);
  return {{"physicalLocation", physical}};
}

// A link in a message, to the related location with this id (3.11.6).
std::string link(std::string_view text, std::size_t id) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '\\' || letter == '[' || letter == ']') escaped += '\\';
    escaped += letter;
  }
  return fmt::format("[{}]({})", plain(escaped), id);
}

// The related locations of a finding, and a sentence that links to its causes among them. Viewers such as
// GitHub's show a related location only where the message links to it.
struct Related {
  Json locations = Json::array();
  std::string links;
};

Related related_to(const Finding& finding) {
  Related related;
  const auto add = [&](const Place& place, const std::string& text) {
    Json added = location(place);
    added["id"] = related.locations.size() + 1;
    added["message"] = message(text);
    related.locations.push_back(std::move(added));
  };
  for (const Note& note : finding.notes) add(note.place, note.message);
  for (const Cause& cause : finding.causes) {
    add(cause.place, fmt::format("{} ({})", cause.message(), cause.freedom));
    related.links += related.links.empty() ? (finding.causes.size() == 1 ? ". Cause: " : ". Causes: ") : "; ";
    related.links += link(cause.message(), related.locations.size());
    for (const Place& call : cause.calls) add(call, "which is reached through this call");
  }
  for (const Fix& fix : finding.fixes)
    if (fix.edits.empty()) add(fix.place, fix.heading());
  return related;
}

Json from_fix(const Fix& fix) {
  std::map<std::string, Json> by_file;
  for (const Edit& edit : fix.edits) {
    const Json region{{"startLine", edit.line},
                      {"startColumn", edit.character != 0 ? edit.character : edit.column},
                      {"endLine", edit.end_line},
                      {"endColumn", edit.end_character != 0 ? edit.end_character : edit.end_column}};
    by_file[edit.file].push_back({{"deletedRegion", region}, {"insertedContent", {{"text", edit.text}}}});
  }
  Json changes = Json::array();
  for (const auto& [file, replacements] : by_file)
    changes.push_back({{"artifactLocation", artifact(file)}, {"replacements", replacements}});
  return {{"description", message(fix.heading())}, {"artifactChanges", changes}};
}

Json result(const File& file, const Kernel& kernel, std::size_t rule, const Place& place,
            const std::string& id) {
  Json where = location(place);
  where["logicalLocations"] = Json::array({{{"name", kernel.name}, {"kind", "function"}}});
  Json properties{{"control", name_of(kernel.control)}, {"results", name_of(kernel.results)}};
  if (!file.variant.empty()) properties["variant"] = file.variant;
  return {{"ruleId", rule_id(rule)},
          {"ruleIndex", rule},
          {"level", "error"},
          {"locations", Json::array({where})},
          {"partialFingerprints", {{"cldrift/v1", fmt::format("{}:{}:{}", kernel.name, file.variant, id)}}},
          {"properties", properties}};
}

Json from_finding(const File& file, const Kernel& kernel, const Finding& finding) {
  Json json = result(file, kernel, static_cast<std::size_t>(finding.check), finding.place, finding.id);
  if (!finding.fails_gate) json["level"] = finding.severity == Severity::low ? "note" : "warning";
  const Related related = related_to(finding);
  std::string text = fmt::format("{} ({})", finding.message, name_of(finding.severity));
  if (!finding.notes.empty()) text += ": " + finding.notes[0].message;
  json["message"]["text"] = plain(text) + related.links;
  json["properties"]["severity"] = name_of(finding.severity);
  json["relatedLocations"] = related.locations;
  for (const Fix& fix : finding.fixes)
    if (!fix.edits.empty()) json["fixes"].push_back(from_fix(fix));
  if (finding.silenced)
    json["suppressions"].push_back({{"kind", finding.silenced == Silence::nolint ? "inSource" : "external"},
                                    {"justification", name_of(*finding.silenced)}});
  return json;
}

Json results(const Report& report, Selection selection) {
  Json all = Json::array();
  for (const File& file : report.files) {
    for (const Kernel& kernel : file.kernels) {
      for (const Finding& finding : kernel.findings)
        if (selection.shows(finding)) all.push_back(from_finding(file, kernel, finding));
      for (std::size_t i = 0; i < kernel.failures.size(); ++i)
        all.emplace_back(result(file, kernel, gate_rule, kernel.place,
                                fmt::format("proof-{}", i)))["message"] = message(kernel.failures[i]);
    }
  }
  // Every result has suppressions, or none has (3.27.23).
  if (std::ranges::any_of(all, [](const Json& each) { return each.contains("suppressions"); }))
    for (Json& each : all) each.emplace("suppressions", Json::array());
  return all;
}

Json invocation(const Report& report) {
  Json notifications = Json::array();
  const auto add = [&](const char* level, const Place& place, const std::string& text) {
    Json& added = notifications.emplace_back(Json{{"level", level}, {"message", message(text)}});
    if (!place.file.empty()) added["locations"].push_back(location(place));
  };
  for (const File& file : report.files)
    for (const Error& error : file.errors)
      add("error", {error.file, error.line, error.column}, error.message);
  for (const Note& notice : report.all_notices()) add("note", notice.place, notice.message);
  if (report.is_empty()) add("error", {}, "no kernel was checked");
  return {{"executionSuccessful", !report.has_errors() && !report.is_empty()},
          {"toolExecutionNotifications", notifications}};
}

}  // namespace

std::string to_sarif(const Report& report, Selection selection, std::string_view version) {
  Json rules = Json::array();
  for (std::size_t rule = 0; rule < descriptions.size(); ++rule) {
    const Json description = message(descriptions[rule]);
    rules.push_back(
        {{"id", rule_id(rule)},
         {"shortDescription", description},
         {"fullDescription", description},
         {"help", rule == gate_rule ? description
                                    : message(fmt::format("Run `cldrift explain {}`.", rule_id(rule)))}});
  }
  const Json run{{"tool", {{"driver", {{"name", "cldrift"}, {"version", version}, {"rules", rules}}}}},
                 {"columnKind", "unicodeCodePoints"},
                 {"invocations", Json::array({invocation(report)})},
                 {"results", results(report, selection)}};
  const Json log{
      {"$schema",
       "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"},
      {"version", "2.1.0"},
      {"runs", Json::array({run})}};
  return log.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace cldrift::report
