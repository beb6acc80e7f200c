// A TOML file as a plain tree, with the line of every value. Only toml.cpp includes toml++.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/kernel.h"

namespace cldrift::driver {

struct Toml {
  enum class Kind : std::uint8_t { text, number, boolean, array, table };

  Kind kind = Kind::table;
  std::string key;          // in the table that holds it
  std::string text;         // of a scalar; a number is in the shortest form that reads back
  std::vector<Toml> items;  // of an array or table, in the file's order
  std::string file;
  unsigned line = 0;
  unsigned end_line = 0;
  unsigned end_column = 0;  // in characters, just behind it
  bool is_inline = false;   // an array in brackets, and not one of [[sections]]

  const Toml* find(std::string_view name) const;
  // The offset just behind it, in the text that was parsed.
  std::size_t end_in(std::string_view parsed) const;
  // These throw ir::InputError, which names the file and the line.
  [[noreturn]] void fail(const std::string& message) const;
  // One scalar, or an array of them.
  std::vector<std::string> words() const;
  // That this is a table, with no other keys.
  void expect_keys(const std::vector<std::string>& known) const;
};

// Throws ir::InputError.
Toml parse_toml(const ir::SourceFile& file);
// A TOML string, and an array of them.
std::string to_toml(std::string_view text);
std::string to_toml(const std::vector<std::string>& words);

}  // namespace cldrift::driver
