#include "report/escape.h"

#include <fmt/core.h>

namespace cldrift::report {
namespace {

struct Control {
  unsigned code = 0;
  std::size_t size = 0;  // in bytes of UTF-8; zero if the text starts with none
};

Control control_at(std::string_view text) {
  const auto byte = [&](std::size_t at) -> unsigned {
    return at < text.size() ? static_cast<unsigned char>(text[at]) : 0;
  };
  if ((byte(0) < 0x20 && byte(0) != '\t') || byte(0) == 0x7f) return {byte(0), 1};
  if (byte(0) == 0xc2 && byte(1) >= 0x80 && byte(1) < 0xa0) return {byte(1), 2};
  const unsigned code = 0x2000 | (byte(1) & 0x3f) << 6 | (byte(2) & 0x3f);
  const bool turns = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return byte(0) == 0xe2 && (byte(1) & byte(2) & 0x80) != 0 && turns ? Control{code, 3} : Control{};
}

enum class LineEnds : std::uint8_t { escaped, kept };

std::string escaped(std::string_view text, LineEnds line_ends) {
  std::string shown;
  while (!text.empty()) {
    const bool is_kept = line_ends == LineEnds::kept && (text.starts_with('\n') || text.starts_with("\r\n"));
    const Control control = is_kept ? Control{} : control_at(text);
    if (control.size == 0)
      shown += text[0];
    else
      shown += fmt::format("<U+{:04X}>", control.code);
    text.remove_prefix(std::max<std::size_t>(control.size, 1));
  }
  return shown;
}

}  // namespace

std::string escaped(std::string_view text) { return escaped(text, LineEnds::escaped); }
std::string escaped_lines(std::string_view text) { return escaped(text, LineEnds::kept); }

}  // namespace cldrift::report
