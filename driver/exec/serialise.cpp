#include "driver/exec/serialise.h"

#include <algorithm>
#include <cstring>

#include "report/json.h"

namespace cldrift::driver {
namespace {

unsigned number(const std::string& text) { return static_cast<unsigned>(std::stoul(text)); }

}  // namespace

std::string pack(const Words& fields) {
  std::string packed;
  for (const std::string& field : fields) {
    const std::uint64_t size = field.size();
    packed.append(reinterpret_cast<const char*>(&size), sizeof size).append(field);
  }
  return packed;
}

std::optional<std::string_view> take_field(std::string_view& packed) {
  std::uint64_t size = 0;
  if (packed.size() < sizeof size) return std::nullopt;
  std::memcpy(&size, packed.data(), sizeof size);
  if (packed.size() - sizeof size < size) return std::nullopt;
  const std::string_view field = packed.substr(sizeof size, size);
  packed.remove_prefix(sizeof size + size);
  return field;
}

Words unpack(std::string_view packed) {
  Words fields;
  while (const std::optional<std::string_view> field = take_field(packed)) fields.emplace_back(*field);
  return fields;
}

report::Error to_report(const frontend::Error& error) {
  report::Error result{error.message, error.file, error.line, error.column, error.rendered};
  if (error.missing != frontend::Error::Missing::nothing)
    result.missing = static_cast<report::Missing>(static_cast<int>(error.missing) - 1);
  result.missing_name = error.missing_name;
  return result;
}

std::string pack(const std::vector<frontend::Region>& regions) {
  Words fields;
  for (const auto& [file, first, last] : regions)
    fields.insert(fields.end(), {file, std::to_string(first), std::to_string(last)});
  return pack(fields);
}

std::vector<frontend::Region> unpack_regions(std::string_view packed) {
  const Words fields = unpack(packed);
  std::vector<frontend::Region> regions;
  for (std::size_t i = 0; i + 2 < fields.size(); i += 3)
    regions.push_back({fields[i], number(fields[i + 1]), number(fields[i + 2])});
  return regions;
}

std::string pack(const frontend::Translation& translation) {
  report::File file;
  std::ranges::transform(translation.errors, std::back_inserter(file.errors), to_report);
  Words lookups;
  for (const auto& [path, found] : translation.lookups) lookups.insert(lookups.end(), {path, found});
  Words fields{report::to_json({.files = {file}}), pack(lookups), translation.is_fragment ? "fragment" : ""};
  for (const frontend::KernelOutline& kernel : translation.kernels)
    fields.push_back(pack(Words{kernel.name, kernel.file, std::to_string(kernel.line), pack(kernel.arguments),
                                pack(kernel.regions), kernel.digest}));
  return pack(fields);
}

Outline unpack_outline(std::string_view packed) {
  const Words fields = unpack(packed);
  Outline outline{.errors = report::from_json(fields.at(0)).files.at(0).errors,
                  .is_fragment = !fields.at(2).empty()};
  const Words lookups = unpack(fields[1]);
  for (std::size_t i = 0; i + 1 < lookups.size(); i += 2) outline.lookups[lookups[i]] = lookups[i + 1];
  for (std::size_t i = 3; i < fields.size(); ++i) {
    const Words kernel = unpack(fields[i]);
    outline.kernels.push_back({kernel.at(0), kernel.at(1), number(kernel.at(2)), unpack(kernel.at(3)),
                               unpack_regions(kernel.at(4)), kernel.at(5)});
  }
  return outline;
}

}  // namespace cldrift::driver
