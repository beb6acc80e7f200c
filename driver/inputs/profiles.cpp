#include "driver/inputs/profiles.h"

#include <filesystem>

#include <fmt/format.h>

#include "support/files.h"
#include "support/json.h"

namespace cldrift::driver {
namespace {

ProfileFile parse_profile(std::string_view text, const std::string& origin) {
  ProfileFile file;
  fp_models::Profile& profile = file.profile;
  support::read_stored(text, origin, "profile", [&](const support::Json& json) {
    profile.name = support::member<std::string>(json, "name");
    profile.device = device_from(json.at("device"));
    for (const auto& [situation, habit] : json.at("habits").items()) {
      fp_models::Habit& read = profile.habits[situation];
      read.way = support::member<std::string>(habit, "way");
      read.share = support::member<decltype(read.share)>(habit, "share");
      read.ulps = habit.value("ulps", read.ulps);
    }
    if (!json.contains("departures")) return;
    for (const auto& [type, calls] : json.at("departures").items()) {
      Departures& read = file.departures[type];
      for (const auto& [call, departure] : calls.items())
        read[call] = {support::member<std::string>(departure, "gives"),
                      support::member<std::string>(departure, "prescribed")};
    }
  });
  return file;
}

std::string departures_member(const ProfileFile& file) {
  std::vector<std::string> types;
  for (const auto& [type, departures] : file.departures) {
    std::vector<std::string> lines;
    for (const auto& [call, departure] : departures)
      lines.push_back(fmt::format(R"({}   {}: {{"gives": {}, "prescribed": {}}})", '\n',
                                  support::one_line(call), support::one_line(departure.gives),
                                  support::one_line(departure.prescribed)));
    types.push_back(fmt::format("  {}: {{{}\n  }}", support::one_line(type), fmt::join(lines, ",")));
  }
  return types.empty() ? "" : fmt::format(",\n \"departures\": {{\n{}\n }}", fmt::join(types, ",\n"));
}

}  // namespace

fp_models::Device device_from(const nlohmann::json& json) {
  const auto text = [&](const char* key) { return support::member<std::string>(json, key); };
  return {text("name"), text("platform"), text("driver")};
}

const std::vector<ProfileFile>& shipped_profile_files() {
  static const std::vector<ProfileFile> profiles = [] {
    const std::initializer_list<std::pair<const char*, const char*>> texts{
#include "profiles.inc"
    };
    std::vector<ProfileFile> parsed(texts.size());
    std::ranges::transform(texts, parsed.begin(),
                           [](const auto& file) { return parse_profile(file.second, file.first); });
    return parsed;
  }();
  return profiles;
}

const std::vector<fp_models::Profile>& shipped_profiles() {
  static const std::vector<fp_models::Profile> profiles = [] {
    std::vector<fp_models::Profile> all(shipped_profile_files().size());
    std::ranges::transform(shipped_profile_files(), all.begin(), &ProfileFile::profile);
    return all;
  }();
  return profiles;
}

ProfileFile profile_named(const std::string& name) {
  if (name == "ieee") return {{name}};
  std::vector<std::string> names{"ieee"};
  for (const ProfileFile& file : shipped_profile_files())
    if (names.emplace_back(file.profile.name) == name) return file;
  const std::filesystem::path path = name;
  if (!std::filesystem::exists(path) && !path.has_extension())
    throw ir::InputError(fmt::format(
        "no profile is named '{}'; there are {}, and `cldrift probe -o FILE` measures another device", name,
        fmt::join(names, ", ")));
  return parse_profile(support::read_file(name), name);
}

// A habit to a line, so that two profiles can be compared with diff.
std::string to_json(const ProfileFile& file) {
  const fp_models::Profile& profile = file.profile;
  const fp_models::Device& device = profile.device.value();
  std::vector<std::string> lines;
  lines.reserve(profile.habits.size());
  for (const auto& [situation, habit] : profile.habits)
    lines.push_back(fmt::format(R"(  {}: {{"way": {}, "share": {}{}}})", support::one_line(situation),
                                support::one_line(habit.way), habit.share,
                                habit.ulps != 0 ? fmt::format(R"(, "ulps": {})", habit.ulps) : ""));
  return fmt::format(
      "{{\n \"profile\": 1,\n \"name\": {},\n \"device\": {{\"name\": {}, \"platform\": {}, \"driver\": "
      "{}}},\n \"habits\": {{\n{}\n }}{}\n}}\n",
      support::one_line(profile.name), support::one_line(device.name), support::one_line(device.platform),
      support::one_line(device.driver), fmt::join(lines, ",\n"), departures_member(file));
}

}  // namespace cldrift::driver
