#include "driver/gate/baseline.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "frontend/embedded/programs.h"
#include "frontend/options.h"
#include "report/summary.h"
#include "support/files.h"

namespace cldrift::driver {
namespace {

using Json = nlohmann::ordered_json;
using Entry = Baseline::Entry;
using Words = std::vector<std::string>;

// Fields may be added within one version.
constexpr int baseline_version = 1;

template <class Enum>
Enum named(const Json& object, const char* key) {
  const std::optional<Enum> known = report::named<Enum>(object.at(key).get<std::string>());
  if (!known) throw ir::InputError(fmt::format("'{}' cannot be {}", key, object.at(key).dump()));
  return *known;
}

const Json::array_t& items(const Json& object, const char* key) {
  return object.at(key).get_ref<const Json::array_t&>();
}

Entry read_entry(const Json& json, const support::Path& folder) {
  Entry entry{.file = Baseline::file_key(folder / json.at("file").get<std::string>()),
              .variant = json.at("variant"),
              .kernel = json.at("kernel"),
              .control = named<report::Control>(json, "control"),
              .results = named<report::Results>(json, "results"),
              .fingerprint = json.value("fingerprint", ""),
              .signature = json.value("signature", ""),
              .options = json.value("options", Words()),
              .is_unsupported = json.value("unsupported", false)};
  frontend::parse_build_options(entry.options);
  if (json.contains("open_races")) entry.open_races = json.at("open_races").get<Words>();
  if (const auto waiting = json.find("conditional"); waiting != json.end())
    entry.conditional = {named<report::Control>(*waiting, "control"),
                         named<report::Results>(*waiting, "results"), waiting->at("conditions")};
  for (const Json& output : json.value("outputs", Json::array_t()))
    entry.outputs.push_back({.name = output.at("name"),
                             .proved_gap = output.value("proved_gap", HUGE_VAL),
                             .witnessed_gap = output.value("witnessed_gap", 0.0),
                             .freedoms = output.value("freedoms", Words())});
  for (const Json& finding : items(json, "findings"))
    entry.findings.push_back({.id = finding.at("id"),
                              .check = named<report::Check>(finding, "check"),
                              .severity = named<report::Severity>(finding, "severity"),
                              .traits = {.fingerprint = finding.value("fingerprint", ""),
                                         .shape = finding.value("shape", ""),
                                         .freedoms = finding.value("freedoms", Words()),
                                         .usual_gap = finding.value("usual_gap", 0.0),
                                         .ending = finding.value("ending", ""),
                                         .copies = finding.value("copies", Words())}});
  return entry;
}

double shortened(double gap) {
  return std::strtod(report::three_digits(gap, ir::Rounding::up).c_str(), nullptr);
}

std::string line_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string line_of(const report::Occurrence& finding) {
  Json json{{"id", finding.id}, {"check", name_of(finding.check)}, {"severity", name_of(finding.severity)}};
  const report::Traits& traits = finding.traits;
  if (!traits.fingerprint.empty())
    json.update(
        {{"fingerprint", traits.fingerprint}, {"shape", traits.shape}, {"freedoms", traits.freedoms}});
  if (traits.usual_gap > 0) json["usual_gap"] = shortened(traits.usual_gap);
  if (!traits.ending.empty()) json["ending"] = traits.ending;
  if (!traits.copies.empty()) json["copies"] = traits.copies;
  return "\n  " + line_of(json);
}

// One line for each kernel and finding, in a fixed order, so that changes merge and review well.
std::string lines_of(const Entry& entry, const support::Path& folder) {
  Json json{{"file", entry.file.lexically_relative(folder).string()},
            {"variant", entry.variant},
            {"kernel", entry.kernel},
            {"control", name_of(entry.control)},
            {"results", name_of(entry.results)}};
  if (entry.conditional)
    json["conditional"] = {{"control", name_of(entry.conditional->control)},
                           {"results", name_of(entry.conditional->results)},
                           {"conditions", entry.conditional->conditions}};
  if (entry.is_detailed()) {
    json.update({{"fingerprint", entry.fingerprint}, {"signature", entry.signature}});
    if (!entry.options.empty()) json["options"] = entry.options;
    if (entry.open_races) json["open_races"] = *entry.open_races;
    if (entry.is_unsupported) json["unsupported"] = true;
    for (const report::Output& output : entry.outputs) {
      Json& added = json["outputs"].emplace_back(Json{{"name", output.name}, {"freedoms", output.freedoms}});
      if (std::isfinite(shortened(output.proved_gap)))
        added.update({{"proved_gap", shortened(output.proved_gap)},
                      {"witnessed_gap", shortened(output.witnessed_gap)}});
    }
  }
  std::vector<std::string> findings;
  findings.reserve(entry.findings.size());
  for (const report::Occurrence& finding : entry.findings) findings.push_back(line_of(finding));
  std::ranges::sort(findings);
  std::string head = line_of(json);
  head.pop_back();
  return fmt::format("\n {},\"findings\":[{}]}}", head, fmt::join(findings, ","));
}

bool bears_on_arithmetic(const std::string& option) {
  return option.starts_with("-cl-") && frontend::is_build_option(option) &&
         frontend::parse_build_options({option}).math != ir::MathOptions{};
}

}  // namespace

Baseline::Baseline(std::string path, IfAbsent if_absent)
    : path_(std::move(path)), folder_(file_key(path_).parent_path()) {
  std::error_code absent;
  if (const std::uintmax_t size = std::filesystem::file_size(path_, absent);
      if_absent == IfAbsent::start_empty && (absent || size == 0))
    return;
  if (!std::filesystem::exists(path_, absent))
    throw ir::InputError(
        fmt::format("the baseline {0} does not exist; --write-baseline {0} makes it", path_));
  const std::string text = support::read_file(path_);
  try {
    const Json root = Json::parse(text);
    if (const Json& version = root.at("cldrift-baseline"); version != baseline_version)
      throw ir::InputError(fmt::format("it has version {}, and this cldrift reads version {}", version.dump(),
                                       baseline_version));
    for (const Json& kernel : items(root, "kernels")) add(read_entry(kernel, folder_));
  } catch (const std::exception& error) {
    throw ir::InputError(fmt::format("cannot read {} as a baseline: {}", path_, error.what()));
  }
}

// Two links to one file may be two builds, so the file's own name stays.
support::Path Baseline::file_key(const support::Path& file) {
  const support::Path real = support::real_path(file.parent_path()) / file.filename();
  return Json::parse(line_of(Json(real.string()))).get<std::string>();
}

Entry Baseline::entry_for(const report::File& file, const report::Kernel& kernel) {
  Entry entry{.file = file_key(file.path),
              .variant = file.variant,
              .kernel = kernel.name,
              .control = kernel.control,
              .results = kernel.results,
              .conditional = kernel.conditional,
              .fingerprint = kernel.fingerprint,
              .signature = kernel.signature,
              .is_unsupported = std::ranges::count(kernel.undecided, report::Reason::unsupported,
                                                   &report::Undecided::reason) != 0,
              .outputs = kernel.outputs,
              .open_races = kernel.open_races};
  std::ranges::copy_if(file.build_options, std::back_inserter(entry.options), bears_on_arithmetic);
  return entry;
}

std::vector<const Entry*> Baseline::entries_of(const support::Path& key, const std::string& variant) const {
  std::vector<const Entry*> found;
  for (auto at = entries_.lower_bound({key, variant, ""});
       at != entries_.end() && at->second.file == key && at->second.variant == variant; ++at)
    found.push_back(&at->second);
  return found;
}

void Baseline::add(Entry entry) {
  Entry& held = entries_[{entry.file, entry.variant, entry.kernel}];
  held = std::move(entry);
}

void Baseline::forget(const report::File& file) {
  const support::Path key = file_key(file.path);
  entries_.erase(entries_.lower_bound({key, file.variant, ""}),
                 entries_.lower_bound({key, file.variant, "\xff"}));
}

void Baseline::record(const report::Report& report) {
  std::error_code ignored;
  std::erase_if(entries_, [&](const auto& entry) { return !exists(entry.second.file, ignored); });
  // The builds of a host are named after its strings, which come and go.
  std::map<support::Path, std::set<std::string>> builds;
  for (const report::File& file : report.files)
    if (frontend::embedded::language_of(file.path)) builds[file_key(file.path)].insert(file.variant);
  std::erase_if(entries_, [&](const auto& entry) {
    const auto host = builds.find(entry.second.file);
    if (host != builds.end()) return !host->second.contains(entry.second.variant);
    return frontend::embedded::language_of(entry.second.file) &&
           !frontend::embedded::still_has(entry.second.file, entry.second.kernel);
  });
  for (const report::File& file : report.files) {
    for (const report::Kernel& kernel : file.kernels) {
      Entry entry = entry_for(file, kernel);
      for (const report::Finding& finding : kernel.findings) {
        if (finding.silenced.value_or(report::Silence::baseline) == report::Silence::baseline)
          entry.findings.push_back(finding);
        std::ranges::copy(finding.repeats, std::back_inserter(entry.findings));
      }
      add(std::move(entry));
    }
  }
  std::vector<std::string> kernels;
  kernels.reserve(entries_.size());
  for (const auto& [key, entry] : entries_) kernels.push_back(lines_of(entry, folder_));
  support::write_file(path_, fmt::format("{{\"cldrift-baseline\": {}, \"kernels\": [{}\n]}}\n",
                                         baseline_version, fmt::join(kernels, ",")));
}

}  // namespace cldrift::driver
