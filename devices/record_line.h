// One line that the layer wrote. It has words between single spaces, and ends in a full stop. Text and bytes
// are in hexadecimal.
#pragma once

#include <llvm/ADT/StringRef.h>

#include "devices/records.h"
#include "tools/device/hex.h"

namespace cldrift::devices {

// Takes the words of a line from its front. Throws std::logic_error where it is damaged.
class Line {
 public:
  explicit Line(llvm::StringRef text) : rest_(text) {
    if (!text.ends_with(" .")) throw std::invalid_argument("the line was cut");
  }

  bool has_more() const { return rest_ != "."; }
  std::string word() {
    if (!rest_.contains(' ')) throw std::invalid_argument("the line is too short");
    const auto [first, rest] = rest_.split(' ');
    rest_ = rest;
    return first.str();
  }
  unsigned number() { return static_cast<unsigned>(std::stoul(word())); }
  report::Bytes bytes() { return from_hex(word()); }
  std::string text() {
    const report::Bytes decoded = bytes();
    return {decoded.begin(), decoded.end()};
  }
  Records::KernelKey kernel() { return {word(), word()}; }
  Records::ArgumentKey argument() { return {kernel(), number()}; }
  Records::Sizes sizes() { return {word(), word(), word()}; }

  // Takes in a line of either kind, and says whether it was one:
  //
  //   program NAME TEXT OPTIONS FOLDER [HEADER-NAME HEADER-TEXT]...
  //   linked NAME [UNIT-NAME LINK-OPTIONS]...
  bool read_program(const std::string& kind, Records::Programs& programs) {
    if (kind != "program" && kind != "linked") return false;
    const std::string name = word();
    Records::Program program;
    if (kind == "program") program = {text(), text(), text()};
    while (kind == "program" && has_more()) program.headers.insert({text(), text()});
    while (has_more()) program.units.push_back({word(), text()});
    programs[name] = std::move(program);
    return true;
  }

 private:
  llvm::StringRef rest_;
};

}  // namespace cldrift::devices
