#include "driver/project/toml.h"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>
#include <toml++/toml.h>

#include "driver/project/options.h"

namespace cldrift::driver {
namespace {

Toml convert(const toml::node& node, std::string_view key, const std::string& file) {
  using Kind = Toml::Kind;
  Toml result{.key = std::string(key),
              .file = file,
              .line = node.source().begin.line,
              .end_line = node.source().end.line,
              .end_column = node.source().end.column};
  const auto scalar = [&](Kind kind, std::string text) {
    result.kind = kind;
    result.text = std::move(text);
    return result;
  };
  if (const auto* text = node.as_string()) return scalar(Kind::text, text->get());
  if (const auto* whole = node.as_integer()) return scalar(Kind::number, fmt::to_string(whole->get()));
  if (const auto* real = node.as_floating_point()) return scalar(Kind::number, fmt::to_string(real->get()));
  if (const auto* truth = node.as_boolean()) return scalar(Kind::boolean, fmt::to_string(truth->get()));
  if (const toml::array* array = node.as_array()) {
    result.kind = Kind::array;
    result.is_inline = !array->is_array_of_tables() || array->front().as_table()->is_inline();
    for (const toml::node& item : *array) result.items.push_back(convert(item, key, file));
    return result;
  }
  if (!node.is_table()) result.fail(fmt::format("'{}' cannot be a date or a time", key));
  for (const auto& [name, item] : *node.as_table()) result.items.push_back(convert(item, name.str(), file));
  std::ranges::stable_sort(result.items, {}, &Toml::line);
  return result;
}

}  // namespace

const Toml* Toml::find(std::string_view name) const {
  const auto found = std::ranges::find(items, name, &Toml::key);
  return found != items.end() ? &*found : nullptr;
}

std::size_t Toml::end_in(std::string_view parsed) const {
  std::size_t at = parsed.starts_with("\xef\xbb\xbf") ? 3 : 0;
  for (unsigned passed = 1; passed < end_line; ++passed) at = parsed.find('\n', at) + 1;
  for (unsigned passed = 1; passed < end_column && at < parsed.size(); ++passed)
    for (++at; at < parsed.size() && (parsed[at] & 0xc0) == 0x80;) ++at;
  return at;
}

void Toml::fail(const std::string& message) const {
  throw ir::InputError(fmt::format("{}:{}: {}", file, line, message));
}

Words Toml::words() const {
  if (kind < Kind::array) return {text};
  Words all;
  all.reserve(items.size());
  for (const Toml& item : items) {
    if (kind == Kind::table || item.kind >= Kind::array)
      item.fail(fmt::format("'{}' takes a string, or an array of strings", key));
    all.push_back(item.text);
  }
  return all;
}

void Toml::expect_keys(const Words& known) const {
  if (kind != Kind::table) fail(fmt::format("'{}' has to be a table", key));
  for (const Toml& item : items)
    if (std::ranges::count(known, item.key) == 0)
      item.fail(fmt::format("unknown key '{}'; {}", item.key, suggest(item.key, known)));
}

Toml parse_toml(const ir::SourceFile& file) {
  try {
    return convert(toml::parse(file.text), "", file.path);
  } catch (const toml::parse_error& error) {
    Toml{.file = file.path, .line = error.source().begin.line}.fail(std::string(error.description()));
  }
}

std::string to_toml(std::string_view text) {
  std::ostringstream stream;
  stream << toml::toml_formatter(toml::value<std::string>(text), toml::format_flags::allow_unicode_strings);
  return stream.str();
}

std::string to_toml(const Words& words) {
  Words quoted;
  quoted.reserve(words.size());
  for (const std::string& word : words) quoted.push_back(to_toml(word));
  return fmt::format("[{}]", fmt::join(quoted, ", "));
}

}  // namespace cldrift::driver
