#include "driver/inputs/profiles.h"

#include <filesystem>

#include <fmt/format.h>
#include <llvm/Support/FormatVariadic.h>

#include "support/files.h"
#include "support/stored.h"

// NOLINTBEGIN(readability-identifier-naming)
namespace cldrift::fp_models {

bool fromJSON(const llvm::json::Value& json, Device& device, llvm::json::Path path) {
  llvm::json::ObjectMapper fields(json, path);
  return fields && fields.map("name", device.name) && fields.map("platform", device.platform) &&
         fields.map("driver", device.driver);
}

static bool fromJSON(const llvm::json::Value& json, Habit& habit, llvm::json::Path path) {
  llvm::json::ObjectMapper fields(json, path);
  return fields && fields.map("way", habit.way) && fields.map("share", habit.share) &&
         fields.mapOptional("ulps", habit.ulps);
}

}  // namespace cldrift::fp_models
// NOLINTEND(readability-identifier-naming)

namespace cldrift::driver {
namespace {

using fp_models::Profile;

Profile parse_profile(std::string_view text, const std::string& origin) {
  Profile profile;
  support::read_stored(text, origin, "profile", [&](const llvm::json::Value& json, llvm::json::Path path) {
    llvm::json::ObjectMapper fields(json, path);
    return fields.map("name", profile.name) && fields.map("device", profile.device.emplace()) &&
           fields.map("habits", profile.habits);
  });
  return profile;
}

}  // namespace

const std::vector<Profile>& shipped_profiles() {
  static const std::vector<Profile> profiles = [] {
    const std::initializer_list<std::pair<const char*, const char*>> texts{
#include "profiles.inc"
    };
    std::vector<Profile> parsed(texts.size());
    std::ranges::transform(texts, parsed.begin(),
                           [](const auto& file) { return parse_profile(file.second, file.first); });
    return parsed;
  }();
  return profiles;
}

Profile profile_named(const std::string& name) {
  if (name == "ieee") return {name};
  std::vector<std::string> names{"ieee"};
  for (const Profile& profile : shipped_profiles())
    if (names.emplace_back(profile.name) == name) return profile;
  const std::filesystem::path path = name;
  if (!std::filesystem::exists(path) && !path.has_extension())
    throw ir::InputError(fmt::format(
        "no profile is named '{}'; there are {}, and `cldrift probe -o FILE` measures another device", name,
        fmt::join(names, ", ")));
  return parse_profile(support::read_file(name), name);
}

// A habit to a line, so that two profiles can be compared with diff.
std::string to_json(const Profile& profile) {
  const fp_models::Device& device = profile.device.value();
  std::vector<std::string> lines;
  lines.reserve(profile.habits.size());
  for (const auto& [situation, habit] : profile.habits)
    lines.push_back(fmt::format(R"(  {}: {{"way": {}, "share": {}{}}})", support::json_literal(situation),
                                support::json_literal(habit.way), habit.share,
                                habit.ulps != 0 ? fmt::format(R"(, "ulps": {})", habit.ulps) : ""));
  return fmt::format(
      "{{\n \"profile\": 1,\n \"name\": {},\n \"device\": {{\"name\": {}, \"platform\": {}, \"driver\": "
      "{}}},\n \"habits\": {{\n{}\n }}\n}}\n",
      support::json_literal(profile.name), support::json_literal(device.name),
      support::json_literal(device.platform), support::json_literal(device.driver), fmt::join(lines, ",\n"));
}

}  // namespace cldrift::driver
