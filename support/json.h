// JSON as text, and the files of it that carry a version: profiles, results, captures and kept launches.
#pragma once

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "ir/request.h"

namespace cldrift::support {

using Json = nlohmann::json;

// JSON cannot hold bytes that are not UTF-8, so each becomes U+FFFD.
inline std::string one_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}
inline std::string indented(const Json& json) {
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

// Throws std::invalid_argument, which names the key.
template <class T>
T member(const Json& object, const char* key) {
  try {
    return object.at(key).get<T>();
  } catch (const Json::exception&) {
    throw std::invalid_argument(fmt::format("'{}' is missing or wrong", key));
  }
}

// `kind` is the key that holds the version, and `version` the newest. `read` gets the whole, and throws if
// something is amiss. Throws ir::InputError.
template <class Read>
void read_stored(std::string_view text, const std::string& origin, const std::string& kind, Read read,
                 int version = 1) {
  const auto refuse = [&](std::string_view why) {
    return ir::InputError(fmt::format("{} is no {} file of cldrift: {}", origin, kind, why));
  };
  try {
    const Json json = Json::parse(text);
    if (!json.contains(kind) || !json.at(kind).is_number_integer())
      throw refuse(fmt::format("it has no version under \"{}\"", kind));
    if (json.at(kind) > version)
      throw ir::InputError(fmt::format("{} is of version {}, and this cldrift reads version {}", origin,
                                       json.at(kind).dump(), version));
    read(json);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw refuse(message.substr(message.find(' ') + 1));
  } catch (const std::invalid_argument& error) {
    throw refuse(error.what());
  }
}

}  // namespace cldrift::support
