// Reads the JSON files that carry a version: profiles, the results of devices, and kept launches.
#pragma once

#include <string>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include "report/report.h"

namespace cldrift::support {

// `kind` is the key that holds the version. `read` gets the whole, and a path to report to; it gives false if
// something is amiss. Throws ir::InputError.
template <class Read>
void read_stored(std::string_view text, const std::string& origin, const std::string& kind, Read read) {
  constexpr int version = 1;
  const auto refuse = [&](const std::string& why) {
    return ir::InputError(fmt::format("{} is no {} file of cldrift: {}", origin, kind, why));
  };
  llvm::StringRef body = text;
  body.consume_front("\xef\xbb\xbf");
  llvm::Expected<llvm::json::Value> json = llvm::json::parse(body);
  if (!json) throw refuse(llvm::toString(json.takeError()));
  const std::optional<std::int64_t> found =
      json->getAsObject() ? json->getAsObject()->getInteger(kind) : std::nullopt;
  if (!found) throw refuse(fmt::format("it has no version under \"{}\"", kind));
  if (*found > version)
    throw ir::InputError(
        fmt::format("{} is of version {}, and this cldrift reads version {}", origin, *found, version));
  llvm::json::Path::Root root;
  if (!read(*json, llvm::json::Path(root))) throw refuse(llvm::toString(root.getError()));
}

// JSON cannot hold bytes that are not UTF-8.
inline llvm::json::Value json_text(const std::string& text) {
  return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

// With its quotes, for a file whose lines are laid out by hand.
inline std::string json_literal(const std::string& text) { return llvm::formatv("{0}", json_text(text)); }

}  // namespace cldrift::support
