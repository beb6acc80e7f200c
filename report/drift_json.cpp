// A comparison as JSON. docs/compare.md lists the fields.
#include <istream>
#include <ostream>

#include <nlohmann/json.hpp>

#include "report/drift.h"

namespace cldrift::report {
namespace {

using Json = nlohmann::ordered_json;

std::string text_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

// JSON has no infinity, and a script that tests `gap > limit` has to notice one.
double finite(double gap) { return std::min(gap, std::numeric_limits<double>::max()); }

Json json_of(const Gap& gap) {
  constexpr std::array measured{"whole", "part", "nothing"};
  Json json{{"measured", measured.at(static_cast<std::size_t>(gap.measured))}};
  if (gap.measured != Gap::Measured::nothing)
    json.update({{"absolute", finite(gap.absolute)},
                 {"relative", finite(gap.relative)},
                 {"elements", gap.elements},
                 {"lone_nans", gap.lone_nans}});
  return json;
}

Json index_of(const std::optional<Moment>& moment) { return moment ? Json(moment->launch) : Json(); }

Json json_of(const BlamedLines& lines) {
  Json notes = Json::array();
  for (const auto& [place, message] : notes_of(lines))
    notes.push_back(
        {{"file", place.file}, {"line", place.line}, {"column", place.column}, {"message", message}});
  return {{"kernel", lines.kernel},
          {"launch", lines.launch},
          {"run", lines.run},
          {"verdict", name_of(lines.observation.verdict)},
          {"notes", std::move(notes)}};
}

}  // namespace

std::string to_json(const LaunchGaps& launch) {
  Json json{{"kernel", launch.kernel}, {"step", launch.step}, {"gaps", Json::object()}};
  for (const auto& [name, gap, noise] : launch.buffers) {
    if (gap.measured == Gap::Measured::whole || gap.elements > 0) json["gaps"][name] = finite(gap.absolute);
    if (gap.differs) json["differs"][name] = json_of(gap);
    if (noise.differs) json["by_itself"][name] = json_of(noise);
  }
  return text_of(json);
}

void write_json(const Drift& drift, std::istream& launches, std::ostream& out) {
  Json lines = Json::array();
  for (const BlamedLines& each : drift.lines) lines.push_back(json_of(each));
  const Json head{{"compare", 1},
                  {"verdict", name_of(drift.verdict)},
                  {"runs", drift.runs},
                  {"devices", drift.devices},
                  {"tolerances", drift.tolerances},
                  {"repeated", drift.was_repeated},
                  {"unmeasured", drift.unmeasured},
                  {"step_kernel", drift.step_kernel.empty() ? Json() : Json(drift.step_kernel)},
                  {"first_difference", index_of(drift.first_difference)},
                  {"first_beyond_tolerance", index_of(drift.first_beyond_tolerance)},
                  {"first_self_difference", index_of(drift.first_self_difference)},
                  {"first_lone_nan", index_of(drift.first_lone_nan)},
                  {"parting", index_of(drift.parting)},
                  {"blame", drift.blame},
                  {"blame_is_complete", drift.is_blame_complete},
                  {"lines", std::move(lines)},
                  {"commands", drift.commands},
                  {"messages", findings_of(drift)},
                  {"errors", drift.errors}};
  out << "{\n";
  for (const auto& [key, value] : head.items()) out << " \"" << key << "\": " << text_of(value) << ",\n";
  out << " \"launches\": [";
  const char* separator = "\n  ";
  for (std::string line; std::getline(launches, line); separator = ",\n  ") out << separator << line;
  out << "\n ]\n}\n";
}

}  // namespace cldrift::report
