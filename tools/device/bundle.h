// The launches of a bundle, and what a device made of them. docs/devices.md gives their form on disk.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cldrift::device {

using Bytes = std::vector<std::uint8_t>;
using Sizes = std::vector<std::size_t>;
using Outputs = std::map<std::string, Bytes>;

struct Program {
  std::string source;
  std::string options;
};

struct Image {
  std::string type;
  Sizes shape;
  std::string channel_order;
  std::string channel_type;
};

struct Argument {
  enum class Kind : std::uint8_t { value, buffer, local_buffer, image, sampler };

  std::string name;
  Kind kind = Kind::value;
  Bytes bytes;  // zeros follow, up to `size`
  std::size_t size = 0;
  Image image;
  std::optional<std::pair<std::size_t, std::string>> from;  // an earlier stage, and its output that this is
};

struct Stage {
  std::size_t program = 0;
  std::string kernel;
  std::vector<Argument> args;
  Sizes global_size;
  Sizes local_size;
  Sizes global_offset;
  std::vector<std::string> outputs;
};

struct Launch {
  std::string id;
  std::string title;
  bool risky = false;  // it may hang, or leave its memory
  std::vector<Stage> stages;
  std::vector<std::pair<std::string, Outputs>> predictions;
};

struct Bundle {
  std::vector<Program> programs;
  std::vector<Launch> launches;
};

struct Result {
  std::string ends;  // cleanly, overran, not-built, refused, crashed, timed-out or skipped
  std::string message;
  Outputs outputs;
  long nanoseconds = 0;  // from launching its last kernel to its end
};

struct Identity {
  std::string name;
  std::string platform;
  std::string driver;
};

}  // namespace cldrift::device
